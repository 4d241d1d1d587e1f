"""Fits, calibrates and saves the linear heads."""

import io
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import expit, log_softmax, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils.parallel import Parallel, delayed

from salesdesk.reading.classifier import key_of
from salesdesk.reading.features import AMOUNT, Features, features_of, message_features
from training.corpus import LABELS, Message

FOLDS = 4
_STRENGTH = 5.0  # the inverse of the penalty on large weights
_SMALLEST_WEIGHT = 2  # of 127; rows below it for every label are left out of the file


@dataclass
class Examples:
    """What one head learns from. `truth` has a row for each example and a column for each label."""

    head: str
    features: list[Features]
    truth: np.ndarray
    folds: np.ndarray
    owners: np.ndarray  # the number of each example's message
    texts: list[tuple[str, str, int, int]]  # voice, sentence, and the value's place in it

    @property
    def exclusive(self) -> bool:
        return self.head in ("amount", "date")


def examples_of(messages: Sequence[Message]) -> dict[str, Examples]:
    """A file's messages share a fold, so that each is tested by a model that has seen nothing of its file."""
    rows: dict[str, list] = {head: [] for head in ("amount", "date", "act")}
    for number, message in enumerate(messages):
        fold = crc32(message.file.encode()) % FOLDS
        seen = features_of([each.line for each in message.sentences], voice=message.voice, subject=message.subject)
        for sentence, found in zip(message.sentences, seen, strict=True):
            text = sentence.line.text
            rows["act"].append((found.sentence, sentence.acts, fold, number, (message.voice, text, 0, 0)))
            for slot, role, features in zip(sentence.line.slots, sentence.roles, found.slots, strict=True):
                place = (message.voice, text, slot.start, slot.end)
                rows["amount" if slot.kind == AMOUNT else "date"].append((features, {role}, fold, number, place))
    examples = {}
    for head, each in rows.items():
        features, labels, folds, owners, texts = map(list, zip(*each, strict=True))
        truth = np.array([[label in given for label in LABELS[head]] for given in labels])
        examples[head] = Examples(head, features, truth, np.array(folds), np.array(owners), texts)
    return examples


def whole_messages(examples: dict[str, Examples], chances: dict[str, np.ndarray]) -> Examples:
    """What the last head learns from. `chances` must come from models that have not seen these messages."""
    acts = examples["act"]
    numbers, firsts = np.unique(acts.owners, return_index=True)
    features, truth = [], []
    for number, first in zip(numbers, firsts, strict=True):
        rows = {head: np.flatnonzero(each.owners == number) for head, each in examples.items()}
        verdicts = {
            head: [dict(zip(LABELS[head], chances[head][row], strict=True)) for row in rows[head]] for head in examples
        }
        features.append(message_features(acts.texts[first][0], [acts.features[row] for row in rows["act"]], verdicts))
        truth.append(acts.truth[rows["act"]].any(axis=0))
    return Examples("message", features, np.array(truth), acts.folds[firsts], numbers, [acts.texts[n] for n in firsts])


def matrix_of(features: list[Features]) -> tuple[np.ndarray, csr_matrix]:
    """The sorted keys of the features that occur more than once, and each example's values for them."""
    counts = Counter(name for each in features for name in each)
    hashed = {name: key_of(name) for name, count in counts.items() if count > 1}
    keys = np.array(sorted(set(hashed.values())), np.uint32)
    cells = [(row, hashed[n], v) for row, each in enumerate(features) for n, v in each.items() if n in hashed]
    rows, columns, values = zip(*cells, strict=True)
    return keys, csr_matrix((values, (rows, keys.searchsorted(columns))), shape=(len(features), len(keys)))


def fit(matrix: csr_matrix, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights with a column for each label, and biases. A label with no example is never predicted."""
    weights, bias = np.zeros((matrix.shape[1], truth.shape[1])), np.full(truth.shape[1], -10.0)
    for label in np.flatnonzero(truth.any(axis=0)):
        model = LogisticRegression(C=_STRENGTH, solver="liblinear", dual=True, random_state=0, max_iter=1000)
        model.fit(matrix, truth[:, label])
        weights[:, label], bias[label] = model.coef_[0], model.intercept_[0]
    return weights, bias


def unseen_scores(matrix: csr_matrix, examples: Examples) -> np.ndarray:
    """Each example's scores from a model fitted to the other folds."""
    scores = np.zeros(examples.truth.shape)
    folds = [examples.folds == fold for fold in np.unique(examples.folds)]
    fitted = Parallel(n_jobs=-1)(delayed(fit)(matrix[~held], examples.truth[~held]) for held in folds)
    for held, (weights, bias) in zip(folds, fitted, strict=True):
        scores[held] = matrix[held] @ weights + bias
    return scores


def calibrate(scores: np.ndarray, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """A slope and an offset for each label: one temperature for roles, Platt scaling for acts."""
    count = scores.shape[1]
    slopes, offsets = np.ones(count), np.zeros(count)
    if examples.exclusive:
        best = minimize_scalar(lambda t: -log_softmax(scores * t, axis=1)[examples.truth].mean(), bounds=(0.1, 5))
        return slopes * best.x, offsets
    for label in np.flatnonzero(examples.truth.any(axis=0)):
        model = LogisticRegression(C=100).fit(scores[:, [label]], examples.truth[:, label])
        slopes[label], offsets[label] = model.coef_[0, 0], model.intercept_[0]
    return slopes, offsets


def probabilities(scores: np.ndarray, examples: Examples) -> np.ndarray:
    slopes, offsets = calibrate(scores, examples)
    calibrated = scores * slopes + offsets
    return softmax(calibrated, axis=1) if examples.exclusive else expit(calibrated)


def train(examples: Examples) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The arrays that `classifier.Head` reads, and the calibrated probabilities for examples left out in turn."""
    keys, matrix = matrix_of(examples.features)
    scores = unseen_scores(matrix, examples)
    slopes, offsets = calibrate(scores, examples)
    weights, bias = fit(matrix, examples.truth)
    step = np.maximum(np.abs(weights).max(axis=0), 1e-9) / 127
    small = np.round(weights / step).astype(np.int8)
    kept = np.abs(small).max(axis=1) >= _SMALLEST_WEIGHT
    arrays = {
        "labels": np.array(LABELS[examples.head]),
        "keys": keys[kept],
        "weights": small[kept],
        "scale": (step * slopes).astype(np.float32),
        "bias": (bias * slopes + offsets).astype(np.float32),
    }
    return {f"{examples.head}.{name}": array for name, array in arrays.items()}, probabilities(scores, examples)


def save(arrays: dict[str, np.ndarray], path: Path) -> None:
    """An .npz file with no time stamps, so that the same training text gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                np.save(file, array)
    fresh = path.with_suffix(".new")
    fresh.write_bytes(buffer.getvalue())
    fresh.replace(path)
