"""OpenAI's weights in CTranslate2's format, as 8-bit numbers. CTranslate2's own converter would need PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

_Weights = dict[str, Any]


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    weights = {name.removeprefix("model."): each for name, each in load_file(source / "model.safetensors").items()}
    spec = WhisperSpec(
        *(config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )
    _fill(spec.encoder.conv1, weights, "encoder.conv1")
    _fill(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        _fill_norm(half.layer_norm, weights, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            _fill_layer(layer, weights, f"{name}.layers.{number}")

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(id_) for id_ in range(config["vocab_size"])])
    spec.config.suppress_ids = config["suppress_tokens"]
    spec.config.suppress_ids_begin = config["begin_suppress_tokens"]
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copy(source / name, target)


def _fill_layer(layer: Any, weights: _Weights, name: str) -> None:
    attentions: list[tuple[Any, str, tuple[str, ...]]] = [(layer.self_attention, "self_attn", ("q k v", "out"))]
    if name.startswith("decoder"):
        attentions.append((layer.attention, "encoder_attn", ("q", "k v", "out")))
    for attention, kind, groups in attentions:
        _fill_norm(attention.layer_norm, weights, f"{name}.{kind}_layer_norm")
        for linear, group in zip(attention.linear, groups, strict=True):
            _fill(linear, weights, *(f"{name}.{kind}.{part}_proj" for part in group.split()))
    _fill(layer.ffn.linear_0, weights, f"{name}.fc1")
    _fill(layer.ffn.linear_1, weights, f"{name}.fc2")
    _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _fill(linear: Any, weights: _Weights, *names: str) -> None:
    """Several projections become one. That of the keys has no bias."""
    parts = {name: weights.pop(f"{name}.weight") for name in names}
    linear.weight = np.concatenate(list(parts.values()))
    linear.bias = np.concatenate(
        [weights.get(f"{name}.bias", np.zeros(len(part), part.dtype)) for name, part in parts.items()]
    )


def _fill_norm(norm: Any, weights: _Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
