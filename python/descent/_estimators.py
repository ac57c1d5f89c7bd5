"""scikit-learn's interface to a model."""

import json
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _frames, _native, _training
from ._model import Model, Path


class _TabularEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        preset: str | None = "tabular",
        time_limit: float | None = None,
        config: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.preset = preset
        self.time_limit = time_limit
        self.config = config
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def predict(self, X: Any, *, allow_drift: bool = False) -> np.ndarray:
        table = self._checked(X)
        return self.model_.predict(table, allow_drift=allow_drift)

    def explain(self, X: Any, output: object = None, *, allow_drift: bool = False) -> Any:
        """See `Model.explain`."""
        table = self._checked(X)
        return self.model_.explain(table, output, allow_drift=allow_drift)

    def save(self, path: Path) -> None:
        """Writes the file that `trainer predict` and `descent.load` read."""
        check_is_fitted(self)
        self.model_.save(path)

    def _checked(self, X: Any, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self)
            X = _frames.named_like(X, self.model_.columns)
            if hasattr(self, "feature_names_in_") and not _frames.has_names(X):
                warnings.warn(
                    "X has no column names, so they are taken in the order of fit", stacklevel=3
                )
            # scikit-learn's checks take longer than predicting a row.
            if isinstance(X, np.ndarray) and X.shape[1:] == (self.n_features_in_,) and len(X):
                return X
        if _frames.has_names(X):
            return X
        is_mixed = _frames.is_from("pandas", X) or isinstance(X, list)
        options = {"dtype": object if is_mixed else None, "ensure_all_finite": False}
        if reset:
            return validate_data(self, X, ensure_min_samples=2, **options)
        matrix = check_array(X, estimator=self, **options)
        if matrix.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {matrix.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return matrix

    def _targets(self, y: Any) -> dict[str, np.ndarray]:
        """By name, which is empty if it has none."""
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        if hasattr(y, "infer_objects"):
            # Nullable and object columns would come back as floats, or be refused.
            y = y.astype(object).where(y.notna(), np.nan).infer_objects()
        # A row may lack some of several targets.
        finite = "allow-nan" if getattr(y, "shape", ())[1:] > (1,) else True
        options = {"ensure_2d": False, "dtype": None, "ensure_all_finite": finite}
        values = check_array(y, input_name="y", estimator=self, **options)
        if values.ndim == 1 or values.shape[1] == 1:
            [name] = getattr(y, "columns", [getattr(y, "name", "")])
            return {name if isinstance(name, str) else "": column_or_1d(values, warn=True)}
        names = getattr(y, "columns", [f"label{place + 1}" for place in range(values.shape[1])])
        return {str(name): column for name, column in zip(names, values.T, strict=True)}

    def _settings(self, data: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(self.config, Mapping | None):
            raise ValueError("config is a dict of sections; for a file, use descent.train")
        settings = dict(self.config or {})
        if given := {"train", "target", "weight"} & set(settings.get("data", {})):
            raise ValueError(f"config has data.{min(given)}; pass X, y and sample_weight to fit")
        settings["data"] = dict(settings.get("data", {})) | data
        if self.preset is not None:
            settings.setdefault("preset", self.preset)
        if self.time_limit is not None:
            settings["train"] = dict(settings.get("train", {}), time_limit=self.time_limit)
        if isinstance(self.random_state, int | np.integer):
            settings["seed"] = self.random_state
        elif self.random_state is not None:
            settings["seed"] = check_random_state(self.random_state).randint(2**31)
        return settings

    def _fit(
        self,
        X: Any,
        task: str,
        targets: dict[str, Any],
        sample_weight: Any,
        classes: np.ndarray | None = None,
    ) -> Self:
        table = _frames.to_arrow(self._checked(X, reset=True))
        names = table.column_names
        data: dict[str, Any] = {"task": task, "target": []}
        for name, column in targets.items():
            if name and name in names:
                raise ValueError(f"X has the target's column {name!r}; drop it from X")
            table = _with_column(table, name or "label", column, "y")
            data["target"].append(table.column_names[-1])
        if sample_weight is not None:
            table = _with_column(table, "weight", np.asarray(sample_weight, float), "sample_weight")
            data["weight"] = table.column_names[-1]
        with _training.progress(self.verbose) as show:
            native, summary = _native.fit(table, _training.to_json(self._settings(data)), show)
        self.n_features_in_ = len(names)
        if _frames.has_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)
        self.model_ = Model(native, classes)
        self.summary_ = json.loads(summary)
        # After the model is kept, as only its decision falls short.
        _training.checked_summary(summary)
        return self


class TabularClassifier(ClassifierMixin, _TabularEstimator):  # type: ignore[misc]
    """Predicts a class, or for a `y` of several 0/1 columns a set of labels.

    `config` holds any sections of a config file, which override the `preset`. `time_limit` is in
    seconds. `random_state` is the config's `seed`, which is 0 by default. `verbose` shows progress,
    by default in a terminal or a notebook.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        targets = self._targets(y)
        if len(targets) > 1:
            return self._fit(X, "multilabel", targets, sample_weight)
        [(name, labels)] = targets.items()
        check_classification_targets(labels)
        classes, places = np.unique(labels, return_inverse=True)
        texts = np.array([str(label).strip() for label in classes], dtype=object)[places]
        if sample_weight is not None and np.asarray(sample_weight).shape == places.shape:
            # A row of weight 0 is left out, and with it a class that only such rows have.
            classes = np.unique(labels[np.asarray(sample_weight, float) != 0])
        return self._fit(X, "classification", {name: texts}, sample_weight, classes)

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    def predict_proba(self, X: Any, *, allow_drift: bool = False) -> np.ndarray:
        table = self._checked(X)
        return self.model_.predict_proba(table, allow_drift=allow_drift)


class TabularRegressor(RegressorMixin, _TabularEstimator):  # type: ignore[misc]
    """Predicts one number or several. The parameters are those of `TabularClassifier`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, "regression", self._targets(y), sample_weight)

    def predict_interval(
        self, X: Any, coverage: float = 0.9, *, allow_drift: bool = False
    ) -> np.ndarray:
        """See `Model.predict_interval`."""
        table = self._checked(X)
        return self.model_.predict_interval(table, coverage, allow_drift=allow_drift)

    def predict_quantiles(self, X: Any, *, allow_drift: bool = False) -> np.ndarray:
        """See `Model.predict_quantiles`."""
        table = self._checked(X)
        return self.model_.predict_quantiles(table, allow_drift=allow_drift)


def _with_column(table: Any, name: str, cells: Any, argument: str) -> Any:
    if cells.shape != (table.num_rows,):
        raise ValueError(f"{argument} needs one value for each of the {table.num_rows} rows of X")
    while name in table.column_names:
        name += "_"
    return table.append_column(*_frames.to_field(name, cells))
