import io
import pickle
import re
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import descent
from descent import TabularClassifier, TabularRegressor

QUICK = {"model": {"hidden": [16]}, "optimizer": {"learning_rate": 0.02}, "train": {"epochs": 30}}
ENDLESS = {"train": {"epochs": 10**8}}
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": "repeated rows fall into other batches",
    "check_sample_weight_equivalence_on_sparse_data": "the same",
}


def quick(kind, **options):
    return kind(preset=None, config=QUICK, **options)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [TabularClassifier, TabularRegressor])
def test_scikit_learns_checks(kind):
    estimator = kind(config={"train": {"folds": 2}, "model": {"hidden": [16]}})
    results = check_estimator(estimator, expected_failed_checks=EXCEPTIONS, on_fail=None)
    failed = {it["check_name"]: it["exception"] for it in results if it["status"] == "failed"}
    assert not failed


def test_python_and_the_command_give_one_model_and_read_each_others(trainer, frame):
    frame.to_csv("rows.csv", index=False)
    settings = {"preset": "tabular", "train.folds": 2}
    summary = descent.train("run.yaml", out="run", set=settings)
    table, y = frame.drop(columns="price"), frame["price"]
    model = TabularRegressor(config={"train": {"epochs": 3, "folds": 2}}).fit(table, y)
    assert model.summary_["metrics"] == summary["metrics"]
    model.save("own.safetensors")
    said = trainer("predict", "own.safetensors", "rows.csv", "--interval", 0.8)
    assert said == trainer("predict", "run", "rows.csv", "--interval", 0.8)
    expected = pd.read_csv(io.StringIO(said))
    assert np.allclose(descent.load("run").predict(table), expected["prediction"], atol=1e-6)
    assert np.allclose(model.predict_interval(table, 0.8), expected[["lower", "upper"]], atol=1e-6)
    assert np.allclose(model.explain(table).sum(axis=1), expected["prediction"], atol=1e-5)


def test_every_kind_of_table_gives_the_same_answers(frame):
    table, y = frame.drop(columns=["price", "seen", "day"]), frame["price"]
    model = quick(TabularRegressor).fit(table, y)
    expected = model.predict(table)
    polars = pl.from_pandas(table)
    coded = polars.cast({"town": pl.Categorical})
    for other in (polars, coded, pa.table(table), table.astype({"town": "category"})):
        assert np.array_equal(quick(TabularRegressor).fit(other, y).predict(other), expected)
    for other in (table[table.columns[::-1]], table.to_numpy(), table.convert_dtypes(), polars):
        assert np.array_equal(model.predict(other), expected)
        assert np.allclose(model.predict(other[30:45]), expected[30:45], atol=1e-5)
    assert np.array_equal(model.predict(pa.table(table).slice(7)), expected[7:])
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(table), expected)


@pytest.mark.parametrize(
    "labels", [(10, 2), (True, False), ("None", "NA"), (2.0, 1.0), ("10", "9")]
)
def test_labels_keep_their_type(frame, labels):
    y = np.where(frame["price"] > 0, *labels)
    model = quick(TabularClassifier).fit(frame[["price"]], y)
    said = model.predict(frame)
    assert said.dtype == y.dtype and np.mean(said == y) > 0.95
    assert np.array_equal(model.classes_[model.predict_proba(frame).argmax(axis=1)], said)


def test_weights_count(frame):
    y = np.arange(len(frame)) % 2
    model = quick(TabularClassifier).fit(frame[["price"]], y, sample_weight=1 + 8 * y)
    assert abs(model.predict_proba(frame)[:, 1].mean() - 0.9) < 0.04


def test_a_class_whose_rows_all_weigh_nothing_is_left_out(frame):
    y = frame["rooms"] % 3
    model = quick(TabularClassifier).fit(frame[["price"]], y, sample_weight=y < 2)
    assert list(model.classes_) == [0, 1]
    assert model.predict_proba(frame).shape == (len(frame), 2)


def test_a_row_may_lack_some_of_its_targets(frame):
    y = pd.DataFrame({"price": frame["price"], "twice": 2 * frame["price"].where(frame["lift"])})
    model = quick(TabularRegressor).fit(frame[["size", "town"]], y)
    assert sum(model.summary_["rows"].values()) == len(frame)
    assert np.corrcoef(np.asarray(model.predict(frame)).T)[0, 1] > 0.95


def test_it_works_in_scikit_learns_tools(frame):
    table, y = frame[["size", "rooms"]], frame["price"]
    pipeline = make_pipeline(StandardScaler(), quick(TabularRegressor))
    assert cross_val_score(pipeline, table, y, cv=2).min() > 0.7
    idle = QUICK | {"optimizer": {"learning_rate": 0}}
    search = GridSearchCV(quick(TabularRegressor), {"config": [idle, QUICK]}, cv=2).fit(table, y)
    assert search.best_params_ == {"config": QUICK}


def test_bad_input_is_a_value_error_with_the_commands_message(frame):
    table, y = frame.drop(columns="price"), frame["price"]
    with pytest.raises(ValueError, match="dropout"):
        TabularRegressor(config={"model": {"dropuot": 0.1}}).fit(table, y)
    with pytest.raises(ValueError, match="drop it from X"):
        quick(TabularRegressor).fit(frame, y)
    with pytest.raises(ValueError, match="'rooms' of the training file is missing"):
        quick(TabularRegressor).fit(table, y).predict(table.drop(columns="rooms"))


def test_other_threads_run_and_ctrl_c_stops_it(frame, capsys):
    # A background job starts with SIGINT ignored.
    handler = signal.default_int_handler
    signal.signal(signal.SIGINT, handler)
    model = TabularRegressor(preset=None, config=ENDLESS, verbose=True)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(frame[["size"]], frame["price"])
    assert "validation_loss" in capsys.readouterr().err
    assert signal.getsignal(signal.SIGINT) is handler
    assert np.float64(1e-308) / 1000 > 0


def test_the_wheel_needs_only_the_c_library():
    folder = Path(descent.__file__).parent
    for program in (folder / "trainer", *folder.glob("_native*.so")):
        found = subprocess.check_output(["ldd", program], text=True)
        outside = [line for line in found.splitlines() if "=>" in line and str(folder) not in line]
        assert all(re.match(r"\s*lib(c|m)\.so", line) for line in outside), outside


def test_the_readmes_example_runs():
    root = Path(__file__).parents[2]
    code = re.search(r"```python\n(.*?)```", (root / "README.md").read_text(), re.DOTALL)[1]
    assert "Adelie" in subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True)


def test_one_row_is_read_as_many_are(trainer, frame):
    frame = frame[["size", "town", "price"]]
    frame.to_csv("rows.csv", sep=";", decimal=",", index=False)
    trainer("--config", "run.yaml", "--out", "run")
    row = pd.DataFrame({"size": [1.234], "town": "elsewhere"})
    whole = quick(TabularRegressor).fit(frame[["size", "town"]].round(), frame["price"])
    for model in (descent.load("run"), whole):
        with pytest.warns(match="town"):
            one = model.predict(row)
        with pytest.warns(match="town"):
            assert one == model.predict(pd.concat([row] * 20), allow_drift=True)[0]


def test_numbered_columns_are_matched_by_name_and_the_target_is_no_input(frame):
    X = frame[["size", "rooms"]].set_axis([2019, 2020], axis=1)
    model = quick(TabularRegressor).fit(X, frame["price"])
    assert (model.predict(X) == model.predict(X[[2020, 2019]])).all()
    swapped = X.set_axis([1, 0], axis=1)
    model.fit(swapped, frame["price"])
    assert (model.predict(swapped) == model.predict(swapped[[0, 1]])).all()
    X["label"] = frame["price"]
    for y in (X["label"], X[["label"]]):
        with pytest.raises(ValueError, match="drop it"), warnings.catch_warnings(action="ignore"):
            model.fit(X, y)


def test_unusual_cells_are_read_as_their_csv_would_be(frame):
    rooms = frame["rooms"].astype(object).mask(frame.index == 3, "?")
    sparse = pd.arrays.SparseArray(frame["rooms"] * 1.0)
    X = pd.DataFrame({"mixed": rooms, "sparse": sparse, "cut": pd.cut(frame["size"], 3)})
    X["zip"] = frame["rooms"].astype(str).astype(pd.ArrowDtype(pa.string()))
    kinds = quick(TabularRegressor).fit(X, frame["price"]).summary_["columns"]
    assert list(kinds.values())[:4] == ["numeric", "numeric", "categorical", "categorical"]


@pytest.mark.parametrize(
    "pair, dtype", [([1, 2], "Int64"), ([0, 1], "boolean"), ([" a", " b"], str)]
)
def test_labels_keep_their_type_and_spelling(frame, pair, dtype):
    y = pd.Series(np.where(frame["size"] > 0, *pair)).astype(dtype)
    said = quick(TabularClassifier).fit(frame[["size"]], y).predict(frame[["size"]])
    assert set(map(repr, said.tolist())) == set(map(repr, y.tolist()))
