"""A trained model, as `trainer predict` and `trainer explain` use it."""

import json
import os
from functools import lru_cache
from typing import Any

import numpy as np

from . import _frames, _native

Path = str | os.PathLike[str]


class Model:
    """Columns are matched by name, or in a table without names by their place.

    An input that is all missing, or far outside its training range, gets a warning. With
    `allow_drift=False` it is an error.
    """

    # How many threads a prediction takes; None is all cores.
    threads: int | None = None
    _group: str | None = None

    def __init__(self, native: _native.Model, classes: np.ndarray | None = None) -> None:
        facts = json.loads(native.describe())
        self._native = native
        self._targets = len(facts["targets"])
        self._thresholds: list[float] | float = facts["thresholds"] or 0.5
        self.task: str = facts["task"]
        self.columns: list[str] = facts["columns"]
        self._group = facts["group"]
        # The classes, labels, targets or quantiles, as the model spells and orders them.
        self.outputs: list[str] = facts["outputs"]
        self.classes_ = _typed(self.outputs) if classes is None else classes
        texts = self.outputs if classes is None else spelt_labels(classes)
        own_places = {text: place for place, text in enumerate(self.outputs)}
        self._places = {text: place for place, text in enumerate(texts)}
        self._order = [own_places[text] for text in texts]

    def predict(self, table: Any, *, allow_drift: bool = True) -> np.ndarray:
        """Each row's class; for labels a row of 0 and 1; or the targets' values."""
        is_class = self.task == "classification"
        _, labels, numbers = self._answers(table, allow_drift, only_labels=is_class)
        if is_class:
            return self.classes_[[self._places[label] for label in labels]]
        if self.task == "multilabel":
            return (numbers > np.array(self._thresholds)).astype(int)
        return numbers[:, 0] if self._targets == 1 else numbers

    def predict_proba(self, table: Any, *, allow_drift: bool = True) -> np.ndarray:
        """A column for each of `classes_`."""
        if self.task == "regression":
            raise ValueError("a regression has no probabilities; use predict")
        return self._answers(table, allow_drift)[2][:, self._order]

    def predict_quantiles(self, table: Any, *, allow_drift: bool = True) -> np.ndarray:
        """A column for each level of a quantile loss."""
        headings, _, numbers = self._answers(table, allow_drift)
        if not headings[-1].startswith("quantile_"):
            raise ValueError("this model has no quantiles; train it with the loss `quantile`")
        return numbers[:, 1:]

    def predict_interval(
        self, table: Any, coverage: float = 0.9, *, allow_drift: bool = True
    ) -> np.ndarray:
        """A lower and an upper bound for each row; for several targets, of the shape (n, k, 2)."""
        numbers = self._answers(table, allow_drift, coverage=float(coverage))[2][
            :, -2 * self._targets :
        ]
        return numbers if self._targets == 1 else numbers.reshape(-1, self._targets, 2)

    def embed(self, table: Any, layer: str = "hidden", *, allow_drift: bool = True) -> np.ndarray:
        """The values of the last hidden layer, or of `hidden1`, `hidden2`, ..., or `logits`."""
        values = self._answers(table, allow_drift, layer=layer)[2]
        is_by_output = layer == "logits" and values.shape[1] == len(self._order)
        return values[:, self._order] if is_by_output else values

    def explain(
        self, table: Any, output: object = None, *, background: Any = None, allow_drift: bool = True
    ) -> Any:
        """`baseline` and each input's contribution; a frame for pandas or Polars, else an array.

        `output` is the class, label or target; by default the positive or the predicted class.
        `background` has real rows to compare with, in place of the model's synthetic ones.
        """
        name = None if output is None else str(output)
        request = _request(
            explains=True, output=name, allow_drift=allow_drift, threads=self.threads
        )
        usual = None if background is None else self._arrow(background)
        headings, _, numbers = _unpacked(*self._native.answer(self._arrow(table), request, usual))
        return _frames.like(table, numbers, headings)

    def evaluate(
        self, table: Any, y: Any = None, *, by: str = "", allow_drift: bool = True
    ) -> dict[str, Any]:
        """What `trainer evaluate --json` prints. Without `y`, the table has the targets."""
        frame = self._arrow(table)
        if y is not None:
            _frames.warn_of_other_order(table, y, "y")
            names = json.loads(self._native.describe())["targets"]
            cells = np.asarray(_frames.unpacked(_frames.in_order_of(y, names))).reshape(len(y), -1)
            columns = list(cells.T)
            if self.task == "classification" and len(names) == 1:
                columns = [np.array(spelt_labels(column), dtype=object) for column in columns]
            frame = _frames.with_targets(frame, names, columns, "y")
        request = _request(by=by, allow_drift=allow_drift, threads=self.threads)
        scores: dict[str, Any] = json.loads(self._native.evaluate(frame, request))
        return scores

    def save(self, path: Path) -> None:
        """Writes the file that `trainer predict` and `load` read."""
        self._native.save(os.fsencode(path))

    def to_onnx(self, path: Path, *, matrix: bool = False) -> None:
        """Writes an ONNX graph with an input for each column, or with one `matrix` of floats."""
        self._native.to_onnx(os.fsencode(path), matrix)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _native=_native.from_bytes(state["_native"]))

    def _names_for(self, table: Any) -> list[str]:
        """The column of groups is no input, so a table without names may leave it out."""
        if self._group is None or _frames.has_names(table):
            return self.columns
        inputs = [name for name in self.columns if name != self._group]
        return inputs if np.shape(table)[1:] == (len(inputs),) else self.columns

    def _arrow(self, table: Any) -> Any:
        table = _frames.named_like(_frames.unpacked(table), self.columns)
        return _frames.to_arrow(table, self._names_for(table))

    def _answers(
        self, table: Any, allow_drift: bool, **wanted: object
    ) -> tuple[list[str], list[str], np.ndarray]:
        table = _frames.named_like(_frames.unpacked(table), self.columns)
        if rows := _frames.few_rows(table, self._names_for(table)):
            return _unpacked(*self._native.answer_rows(rows, _request(**wanted)))
        request = _request(allow_drift=allow_drift, threads=self.threads, **wanted)
        return _unpacked(*self._native.answer(self._arrow(table), request, None))


def spelt_labels(labels: np.ndarray) -> list[str]:
    """Labels as the model's classes are spelt."""
    return [str(label).strip() for label in labels]


@lru_cache
def _request(**wanted: object) -> str:
    return json.dumps(wanted)


def load(path: Path) -> Model:
    """Reads a model file, or that of a run folder."""
    return Model(_native.load(os.fsencode(path)))


def _unpacked(
    headings: list[str], labels: list[str], numbers: bytearray
) -> tuple[list[str], list[str], np.ndarray]:
    return headings, labels, np.frombuffer(numbers).reshape(-1, max(len(headings), 1))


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
