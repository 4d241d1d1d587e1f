"""Measures the shipped features against a multilingual sentence encoder, on the same folds."""

import time
from collections import defaultdict
from pathlib import Path
from typing import get_args

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.sparse import csr_matrix, hstack
from scipy.special import ndtr, softmax
from tokenizers import Tokenizer

from salesdesk.reading.classifier import WEIGHTS
from salesdesk.reading.features import Voice
from training import linear, report
from training.linear import Examples

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LAYERS = _HEADS = 12


class Encoder:
    """The published weights, run as a plain BERT forward pass so that no deep-learning framework is needed."""

    def __init__(self) -> None:
        weights, vocabulary = (Path(hf_hub_download(MODEL, name)) for name in ("model.safetensors", "tokenizer.json"))
        self.size = weights.stat().st_size + vocabulary.stat().st_size
        self._weights = load_file(weights)
        self._tokenizer = Tokenizer.from_file(str(vocabulary))

    def encode(self, texts: set[str]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each text, a vector for each of its tokens, and the tokens' places."""
        by_length = defaultdict(list)
        for text in sorted(texts):
            tokens = self._tokenizer.encode(text)
            by_length[len(tokens.ids)].append((text, tokens))
        encoded = {}
        for batch in by_length.values():
            states = self._forward(np.array([tokens.ids for _, tokens in batch]))
            for (text, tokens), vectors in zip(batch, states, strict=True):
                encoded[text] = vectors.astype(np.float16), np.array(tokens.offsets)
        return encoded

    def _forward(self, ids: np.ndarray) -> np.ndarray:
        words, places, kinds = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        x = self._norm(words[ids] + places[: ids.shape[1]] + kinds[0], "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            query, key, value = (
                self._dense(x, f"{layer}.attention.self.{name}").reshape(*ids.shape, _HEADS, -1).swapaxes(1, 2)
                for name in ("query", "key", "value")
            )
            attention = softmax(query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5, axis=-1)
            mixed = (attention @ value).swapaxes(1, 2).reshape(x.shape)
            x = self._norm(x + self._dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            wide = self._dense(x, f"{layer}.intermediate.dense")
            x = self._norm(x + self._dense(wide * ndtr(wide), f"{layer}.output.dense"), f"{layer}.output")
        return x

    def _dense(self, x: np.ndarray, name: str) -> np.ndarray:
        flat = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return flat.reshape(*x.shape[:-1], -1)

    def _norm(self, x: np.ndarray, name: str) -> np.ndarray:
        standard = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-12)
        return standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def vectors_of(examples: Examples, encoded: dict[str, tuple[np.ndarray, np.ndarray]]) -> csr_matrix:
    """The sentence's mean vector, the value's own in its context, and who is speaking."""
    rows = []
    for voice, text, start, end in examples.texts:
        vectors, places = encoded[text]
        own = vectors[(places[:, 1] > start) & (places[:, 0] < end)]
        means = [each.astype(np.float32).mean(axis=0) for each in (vectors, own if len(own) else vectors)]
        scaled = [2 * mean / np.linalg.norm(mean) for mean in means[: 1 + examples.exclusive]]
        rows.append(np.concatenate([*scaled, [voice == each for each in get_args(Voice)]]))
    return csr_matrix(np.array(rows))


def compare(examples: dict[str, Examples]) -> None:
    encoder = Encoder()
    started = time.process_time()
    encoded = encoder.encode({text for _, text, _, _ in examples["act"].texts})
    milliseconds = (time.process_time() - started) * 1000 / len(encoded)
    print(f"encoder: {encoder.size / 1e6:.0f} MB, {milliseconds:.1f} ms a sentence")
    print(f"n-grams: {WEIGHTS.stat().st_size / 1e6:.1f} MB")
    for each in examples.values():
        grams, vectors = linear.matrix_of(each.features)[1], vectors_of(each, encoded)
        for name, matrix in {"n-grams": grams, "encoder": vectors, "both": hstack([grams, vectors]).tocsr()}.items():
            print(f"{name:8}", report.summary(each, linear.probabilities(linear.unseen_scores(matrix, each), each)))
