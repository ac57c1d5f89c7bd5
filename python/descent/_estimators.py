"""scikit-learn's interface to a model."""

import json
import pathlib
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _frames, _native, _training
from ._model import Model, Path, spelt_labels


class _TabularEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        preset: str | None = "tabular",
        time_limit: float | None = None,
        config: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.preset = preset
        self.time_limit = time_limit
        self.config = config
        self.random_state = random_state
        self.verbose = verbose
        self.n_jobs = n_jobs

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of format 2 has no n_jobs.
        super().__setstate__({"n_jobs": None} | state)

    def set_params(self, **params: Any) -> Self:
        """A name such as `config__model__dropout` sets one key of the config."""
        nested = {name: params.pop(name) for name in list(params) if name.startswith("config__")}
        super().set_params(**params)
        for name, value in nested.items():
            self.config = _with_key(self.config, name.split("__")[1:], value)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        return params | (_nested_keys("config", self.config) if deep else {})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def predict(self, X: Any, *, allow_drift: bool = True) -> np.ndarray:
        table = self._checked(X)
        return self.model_.predict(table, allow_drift=allow_drift)

    def explain(
        self, X: Any, output: object = None, *, background: Any = None, allow_drift: bool = True
    ) -> Any:
        """See `Model.explain`."""
        table = self._checked(X)
        return self.model_.explain(table, output, background=background, allow_drift=allow_drift)

    def embed(self, X: Any, layer: str = "hidden", *, allow_drift: bool = True) -> np.ndarray:
        """See `Model.embed`."""
        table = self._checked(X)
        return self.model_.embed(table, layer, allow_drift=allow_drift)

    def evaluate(self, X: Any, y: Any, *, by: str = "", allow_drift: bool = True) -> dict[str, Any]:
        """See `Model.evaluate`."""
        table = self._checked(X)
        return self.model_.evaluate(table, y, by=by, allow_drift=allow_drift)

    def to_onnx(self, path: Path, *, matrix: bool | None = None) -> None:
        """See `Model.to_onnx`. By default it takes a matrix if `fit` took numbers without names."""
        check_is_fitted(self)
        if matrix is None:
            kinds = {self.summary_["columns"][name] for name in self.model_.columns}
            matrix = not hasattr(self, "feature_names_in_") and kinds <= {"numeric", "ignored"}
        self.model_.to_onnx(path, matrix=matrix)

    def report(self, path: Path) -> None:
        """Writes the page that a run calls report.html."""
        check_is_fitted(self, "_page")
        pathlib.Path(path).write_text(self._page, encoding="utf-8")

    def save(self, path: Path) -> None:
        """Writes the file that `trainer predict` and `descent.load` read."""
        check_is_fitted(self)
        self.model_.save(path)

    def _checked(self, X: Any, reset: bool = False) -> Any:
        X = _frames.unpacked(X)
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
        y = _frames.unpacked(y)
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
        for name in ("data", "train"):
            # As in a file, an empty section has no keys.
            if not isinstance(settings.get(name) or {}, Mapping):
                raise ValueError(f"config[{name!r}] is a dict of keys")
            settings[name] = dict(settings.get(name) or {})
        if given := {"train", "target", "weight"} & set(settings["data"]):
            raise ValueError(f"config has data.{min(given)}; pass X, y and sample_weight to fit")
        settings["data"] |= data
        if self.preset is not None:
            settings.setdefault("preset", self.preset)
        if self.time_limit is not None:
            settings["train"]["time_limit"] = self.time_limit
        if self.n_jobs is not None:
            settings["train"]["threads"] = effective_n_jobs(self.n_jobs)
        if isinstance(self.random_state, int | np.integer):
            settings["seed"] = self.random_state
        elif self.random_state is not None:
            settings["seed"] = check_random_state(self.random_state).randint(2**31)
        return settings

    def _columns_of(self, y: Any) -> dict[str, np.ndarray]:
        """The targets as the library is to read them."""
        return self._targets(y)

    def _fit(
        self,
        X: Any,
        y: Any,
        task: str,
        by_row: dict[str, Any],
        eval_set: Any,
        classes: np.ndarray | None = None,
    ) -> Self:
        table = _frames.to_arrow(self._checked(X, reset=True))
        names = table.column_names
        data: dict[str, Any] = {"task": task, "target": []}
        _frames.warn_of_other_order(X, y, "y")
        for name, column in self._columns_of(y).items():
            if name in names and _are_equal(table[name].to_numpy(), self._targets(y)[name]):
                raise ValueError(f"X has the target's column {name!r}; drop it from X")
            table = _frames.with_column(table, name or "label", column, "y")
            data["target"].append(table.column_names[-1])
        for argument, cells in by_row.items():
            if cells is not None:
                _frames.warn_of_other_order(X, cells, argument)
                key, kind = ("group", None) if argument == "groups" else ("weight", float)
                table = _frames.with_column(
                    table, key, np.asarray(_frames.unpacked(cells), kind), argument
                )
                data[key] = table.column_names[-1]
        settings = self._settings(data)
        validation = None
        if eval_set is not None:
            validation = self._validation_table(eval_set, names, data["target"])
            # A refit would train on these rows.
            settings["train"].setdefault("refit", False)
        labels = [] if classes is None else spelt_labels(classes)
        with _training.progress(self.verbose) as show:
            fitted = _native.fit(table, validation, _training.to_json(settings), labels, show)
        if _frames.has_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)
        self._keep(*fitted, names, classes)
        # After the model is kept, as only its decision falls short.
        _training.checked_summary(self.summary_)
        return self

    def _validation_table(self, eval_set: Any, names: list[str], targets: list[str]) -> Any:
        pairs = eval_set if isinstance(eval_set, list) else [eval_set]
        if len(pairs) != 1 or len(pairs[0]) != 2:
            raise ValueError("eval_set is one pair, (X, y)")
        X, y = pairs[0]
        _frames.warn_of_other_order(X, y, "y")
        columns = list(self._columns_of(_frames.in_order_of(y, targets)).values())
        table = _frames.to_arrow(_frames.unpacked(X), names)
        return _frames.with_targets(table, targets, columns, "the y of eval_set")

    def _keep(
        self,
        native: _native.Model,
        text: str,
        held_out: bytearray,
        names: list[str],
        classes: np.ndarray | None,
    ) -> None:
        facts = json.loads(text)
        self.n_features_in_ = len(names)
        self.model_ = Model(native, classes)
        self.model_.columns = names
        self.model_.threads = None if self.n_jobs is None else effective_n_jobs(self.n_jobs)
        self.summary_ = facts["summary"]
        self.history_ = {name: np.array(values, float) for name, values in facts["history"].items()}
        self._page: str = facts["page"]
        increases = {effect["column"]: effect["loss_increase"] for effect in facts["effects"]}
        shares = np.array([max(increases.get(name, 0), 0) for name in names], float)
        self.feature_importances_ = shares / (shares.sum() or 1)
        outputs = np.frombuffer(held_out).reshape(-1, len(self.model_.outputs))[
            :, self.model_._order
        ]
        self.oof_prediction_ = (
            None if not held_out else outputs[:, 0] if outputs.shape[1] == 1 else outputs
        )


class _ScoreByPlace:
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of a classifier, or the R² of a regressor."""
        _frames.warn_of_other_order(X, y, "y")
        _frames.warn_of_other_order(X, sample_weight, "sample_weight")
        return float(super().score(X, y, sample_weight))  # type: ignore[misc]


class TabularClassifier(_ScoreByPlace, ClassifierMixin, _TabularEstimator):  # type: ignore[misc]
    """Predicts a class, or for a `y` of several 0/1 columns a set of labels.

    `config` holds any sections of a config file, which override the `preset`. `time_limit` is in
    seconds. `random_state` is the config's `seed`, which is 0 by default. `verbose` shows progress,
    by default in a terminal or a notebook. `n_jobs` limits the threads, which are all cores by
    default.
    """

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, eval_set: Any = None, groups: Any = None
    ) -> Self:
        """`eval_set` is a pair (X, y) of validation rows. Rows of one of `groups` stay together."""
        targets = self._targets(y)
        by_row = {"sample_weight": sample_weight, "groups": groups}
        if len(targets) > 1:
            usual = "classification" if _are_shares(list(targets.values())) else "multilabel"
            task = self.get_params().get("config__data__task", usual)
            return self._fit(X, y, task, by_row, eval_set)
        [labels] = targets.values()
        check_classification_targets(labels)
        if sample_weight is not None and np.asarray(sample_weight).shape == labels.shape:
            # A row of weight 0 is left out, and with it a class that only such rows have.
            labels = labels[np.asarray(sample_weight, float) != 0]
        return self._fit(X, y, "classification", by_row, eval_set, np.unique(labels))

    def _columns_of(self, y: Any) -> dict[str, np.ndarray]:
        targets = self._targets(y)
        if len(targets) > 1:
            return targets
        [(name, labels)] = targets.items()
        classes, places = np.unique(labels, return_inverse=True)
        return {name: np.array(spelt_labels(classes), dtype=object)[places]}

    @property
    def classes_(self) -> np.ndarray | list[np.ndarray]:
        """For a `y` of several columns it is [0, 1] for each, as in scikit-learn."""
        if self.model_.task == "multilabel" or self.model_._targets > 1:
            return [np.array([0, 1]) for _ in self.model_.outputs]
        return self.model_.classes_

    def predict(self, X: Any, *, allow_drift: bool = True) -> np.ndarray:
        """The result has the form of `y`, so one-hot labels give one-hot rows."""
        labels = super().predict(X, allow_drift=allow_drift)
        if self.model_.task == "classification" and self.model_._targets > 1:
            return np.asarray(labels[:, None] == self.model_.classes_, int)
        return labels

    def predict_proba(self, X: Any, *, allow_drift: bool = True) -> np.ndarray:
        table = self._checked(X)
        return self.model_.predict_proba(table, allow_drift=allow_drift)


class TabularRegressor(_ScoreByPlace, RegressorMixin, _TabularEstimator):  # type: ignore[misc]
    """Predicts one number or several. The parameters are those of `TabularClassifier`."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, eval_set: Any = None, groups: Any = None
    ) -> Self:
        """See `TabularClassifier.fit`."""
        return self._fit(
            X, y, "regression", {"sample_weight": sample_weight, "groups": groups}, eval_set
        )

    def predict_interval(
        self, X: Any, coverage: float = 0.9, *, allow_drift: bool = True
    ) -> np.ndarray:
        """See `Model.predict_interval`."""
        table = self._checked(X)
        return self.model_.predict_interval(table, coverage, allow_drift=allow_drift)

    def predict_quantiles(self, X: Any, *, allow_drift: bool = True) -> np.ndarray:
        """See `Model.predict_quantiles`."""
        table = self._checked(X)
        return self.model_.predict_quantiles(table, allow_drift=allow_drift)


def _are_equal(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(
        np.array_equal(first, second, equal_nan=first.dtype.kind == second.dtype.kind == "f")
    )


def _are_shares(columns: list[np.ndarray]) -> bool:
    """Whether each row sums to 1, as one-hot and soft labels do."""
    cells = np.column_stack(columns)
    return cells.dtype.kind in "biuf" and bool(np.allclose(cells.sum(axis=1), 1, atol=1e-3))


def _with_key(section: Any, keys: list[str], value: object) -> Any:
    """A changed copy. A text such as `adamw` is short for a section of that type."""
    if not keys:
        return value
    key, *rest = keys
    if isinstance(section, list | tuple) and key.isdigit() and int(key) < len(section):
        items = list(section)
        items[int(key)] = _with_key(items[int(key)], rest, value)
        return items
    if not isinstance(section, Mapping | str | None):
        raise ValueError(f"config has {section!r} there, which has no key or item {key!r}")
    own = {"type": section} if isinstance(section, str) else dict(section or {})
    return own | {key: _with_key(own.get(key), rest, value)}


def _nested_keys(name: str, section: object) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for key, value in section.items() if isinstance(section, Mapping) else ():
        keys |= (
            _nested_keys(f"{name}__{key}", value)
            if isinstance(value, Mapping)
            else {f"{name}__{key}": value}
        )
    return keys
