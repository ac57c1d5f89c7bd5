"""A trained model, as `trainer predict` and `trainer explain` use it."""

import json
import os
from typing import Any

import numpy as np

from . import _frames, _native

Path = str | os.PathLike[str]


class Model:
    """Columns are matched by name, or in a table without names by their place.

    `allow_drift` only warns of an input that is all missing, or far outside its training range.
    """

    def __init__(self, native: _native.Model, classes: np.ndarray | None = None) -> None:
        facts = json.loads(native.describe())
        self._native = native
        self._targets: int = facts["targets"]
        self._thresholds: list[float] | float = facts["thresholds"] or 0.5
        # Python writes numbers with a point.
        self._takes_texts: bool = facts["decimal"] != "comma"
        self.task: str = facts["task"]
        self.columns: list[str] = facts["columns"]
        # The classes, labels, targets or quantiles, as the model spells and orders them.
        self.outputs: list[str] = facts["outputs"]
        self.classes_ = _typed(self.outputs) if classes is None else classes
        texts = self.outputs if classes is None else [str(label).strip() for label in classes]
        if sorted(texts) != sorted(self.outputs):
            raise ValueError(
                f"the labels {texts} are read as the classes {self.outputs}; "
                "give each a text of its own that is not empty, nor another spelling of a number"
            )
        self._places = {text: place for place, text in enumerate(texts)}
        self._order = [self.outputs.index(text) for text in texts]

    def predict(self, table: Any, *, allow_drift: bool = False) -> np.ndarray:
        """Each row's class; for labels a row of 0 and 1; or the targets' values."""
        _, labels, numbers = self._predictions(table, allow_drift)
        if self.task == "classification":
            return self.classes_[[self._places[label] for label in labels]]
        if self.task == "multilabel":
            return (numbers > np.array(self._thresholds)).astype(int)
        return numbers[:, 0] if self._targets == 1 else numbers

    def predict_proba(self, table: Any, *, allow_drift: bool = False) -> np.ndarray:
        """A column for each of `classes_`."""
        if self.task == "regression":
            raise ValueError("a regression has no probabilities; use predict")
        return self._predictions(table, allow_drift)[2][:, self._order]

    def predict_quantiles(self, table: Any, *, allow_drift: bool = False) -> np.ndarray:
        """A column for each level of a quantile loss."""
        headings, _, numbers = self._predictions(table, allow_drift)
        if not headings[-1].startswith("quantile_"):
            raise ValueError("this model has no quantiles; train it with the loss `quantile`")
        return numbers[:, 1:]

    def predict_interval(
        self, table: Any, coverage: float = 0.9, *, allow_drift: bool = False
    ) -> np.ndarray:
        """A lower and an upper bound for each row; for several targets, of the shape (n, k, 2)."""
        numbers = self._answers(table, allow_drift, interval=coverage)[2][:, -2 * self._targets :]
        return numbers if self._targets == 1 else numbers.reshape(-1, self._targets, 2)

    def explain(self, table: Any, output: object = None, *, allow_drift: bool = False) -> Any:
        """`baseline` and each input's contribution; a frame for pandas or Polars, else an array.

        `output` is the class, label or target; by default the positive or the predicted class.
        """
        name = None if output is None else str(output)
        headings, _, numbers = self._answers(table, allow_drift, explains=True, output=name)
        return _frames.like(table, numbers, headings)

    def save(self, path: Path) -> None:
        """Writes the file that `trainer predict` and `load` read."""
        self._native.save(os.fsencode(path))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _native=_native.from_bytes(state["_native"]))

    def _predictions(
        self, table: Any, allow_drift: bool
    ) -> tuple[list[str], list[str], np.ndarray]:
        table = _frames.named_like(table, self.columns)
        if self._takes_texts and (rows := _frames.few_rows(table, self.columns)):
            return _unpacked(*self._native.predict_rows(rows))
        return self._answers(table, allow_drift)

    def _answers(
        self,
        table: Any,
        allow_drift: bool,
        interval: float | None = None,
        explains: bool = False,
        output: str | None = None,
    ) -> tuple[list[str], list[str], np.ndarray]:
        frame = _frames.to_arrow(_frames.named_like(table, self.columns), self.columns)
        return _unpacked(*self._native.answer(frame, interval, explains, output, allow_drift))


def load(path: Path) -> Model:
    """Reads a model file, or that of a run folder."""
    return Model(_native.load(os.fsencode(path)))


def _unpacked(
    headings: list[str], labels: list[str], numbers: bytearray
) -> tuple[list[str], list[str], np.ndarray]:
    return headings, labels, np.frombuffer(numbers).reshape(-1, len(headings))


def _typed(labels: list[str]) -> np.ndarray:
    """A file keeps labels as texts. Those that Python would spell so get their type back."""
    if [label.lower() for label in labels] == ["false", "true"]:
        return np.array([False, True])
    for kind in (int, float):
        try:
            if [str(kind(label)) for label in labels] == labels:
                return np.array([kind(label) for label in labels])
        except ValueError:
            continue
    return np.array(labels, dtype=object)
