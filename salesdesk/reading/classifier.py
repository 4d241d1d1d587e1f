"""The trained weights, and the calibrated probabilities that they give. `python -m training` makes the files."""

from dataclasses import dataclass
from functools import cache
from operator import methodcaller
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

import resources
from salesdesk.reading.features import Features

WEIGHTS = resources.ROOT / "reader" / "weights.npz"
HEADS = ("amount", "date", "act", "message")
_ENCODE = methodcaller("encode", "utf-8", "replace")


def key_of(feature: str) -> int:
    return crc32(_ENCODE(feature))


@dataclass(frozen=True)
class Head:
    """A linear model whose calibration is folded into its weights."""

    labels: list[str]
    keys: NDArray[np.uint32]  # sorted; one for each row of `weights`
    weights: NDArray[np.int8]
    scale: NDArray[np.float32]
    bias: NDArray[np.float32]

    def one_of(self, features: Features) -> dict[str, float]:
        """Probabilities of labels that exclude each other."""
        scores = self._scores(features)
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))

    def any_of(self, features: Features) -> dict[str, float]:
        """The probability of each label on its own."""
        return dict(zip(self.labels, (0.5 + np.tanh(self._scores(features) / 2) / 2).tolist(), strict=True))

    def _scores(self, features: Features) -> NDArray[np.float32]:
        # This is `key_of` without a Python call for each of a message's thousands of features.
        names = _ENCODE("\n".join(features)).split(b"\n")
        keys = np.fromiter(map(crc32, names if len(names) == len(features) else map(_ENCODE, features)), np.uint32)
        rows = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        known = self.keys.take(rows) == keys
        values = np.fromiter(features.values(), np.float32, len(features))[known]
        weights = self.weights.take(rows[known], axis=0).astype(np.float32)
        scores: NDArray[np.float32] = values @ weights * self.scale + self.bias
        return scores


@cache
def heads() -> dict[str, Head]:
    with np.load(WEIGHTS) as file:
        return {
            name: Head(
                file[f"{name}.labels"].tolist(),
                *(file[f"{name}.{part}"] for part in ("keys", "weights", "scale", "bias")),
            )
            for name in HEADS
        }
