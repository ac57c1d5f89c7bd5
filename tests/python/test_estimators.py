import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.model_selection import GridSearchCV, cross_val_score

import descent
from descent import TabularClassifier, TabularRegressor

SMALL = {"model": {"hidden": [16]}, "optimizer": {"learning_rate": 0.02}, "train": {"epochs": 20}}
X = np.random.default_rng(0).normal(size=(400, 3))


def small(kind=TabularRegressor, **options):
    return kind(preset=None, config=SMALL, **options)


def test_a_fit_tells_of_its_columns_epochs_and_held_out_rows(tmp_path):
    model = small(n_jobs=1).set_params(config__train__folds=3).fit(X, 2 * X[:, 1])
    assert "folds" not in SMALL["train"] and model.get_params()["config__train__folds"] == 3
    assert model.feature_importances_[1] > 0.95 and len(model.history_["validation_loss"]) == 20
    error = np.sqrt(np.mean((model.oof_prediction_ - 2 * X[:, 1]) ** 2))
    assert error == pytest.approx(model.summary_["metrics"]["validation_rmse"], rel=1e-4)
    assert model.evaluate(X, 2 * X[:, 1])["r2"] == pytest.approx(model.score(X, 2 * X[:, 1]))
    assert model.embed(X).shape == (400, 16)
    model.report(tmp_path / "page.html")
    assert "Which columns matter" in (tmp_path / "page.html").read_text()
    model.to_onnx(tmp_path / "model.onnx")
    assert b"outputs" in (tmp_path / "model.onnx").read_bytes()


def test_eval_set_is_judged_on_and_never_trained_on():
    y = np.where(X[:, 0] > 0, "a", "b")
    model = TabularClassifier(config={"train": {"epochs": 3}})
    model.fit(X[:300], y[:300], eval_set=(X[300:], y[300:]))
    assert model.summary_["rows"] == {"train": 300, "validation": 100, "test": 0}
    assert not model.summary_["refitted"] and np.isnan(model.oof_prediction_).all()


def test_groups_are_held_out_whole():
    groups = np.arange(400) // 8
    model = small().fit(X, X[:, 0], groups=groups)
    is_held_out = ~np.isnan(model.oof_prediction_).reshape(50, 8)
    assert is_held_out.any() and (is_held_out.all(axis=1) == is_held_out.any(axis=1)).all()
    assert model.predict(X).shape == (400,)


def test_dicts_sparse_matrices_and_masks_are_read_as_frames_are():
    frame = pd.DataFrame(X.clip(0), columns=["a", "b", "c"])
    expected = small().fit(frame, X[:, 0]).predict(frame)
    rows = frame.to_dict("records")
    for table in (rows, csr_matrix(frame)):
        model = small().fit(table, X[:, 0])
        assert np.allclose(model.predict(table), expected) and np.allclose(
            model.predict(table[:2]), expected[:2]
        )
    masked = np.ma.masked_greater(X, 1)
    assert np.array_equal(
        small().fit(masked, X[:, 0]).predict(masked),
        small().fit(masked.filled(np.nan), X[:, 0]).predict(masked.filled(np.nan)),
    )


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_searches_are_not_misled():
    late = X.copy()
    late[:90, 2] = np.nan
    assert (cross_val_score(small(), late, X[:, 0]) > 0.9).all()
    with pytest.raises(ValueError, match="allow_drift=True"):
        small().fit(X, X[:, 0]).predict(late[:90], allow_drift=False)
    assert (
        cross_val_score(small(TabularClassifier), X, X[:, :2] > 0, scoring="roc_auc", cv=2) > 0.9
    ).all()
    search = GridSearchCV(small(), {"config__optimizer__learning_rate": np.array([0, 0.02])}, cv=2)
    assert search.fit(X, X[:, 0]).best_params_ == {"config__optimizer__learning_rate": 0.02}


def test_doubtful_targets_are_named():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    with pytest.warns(match="index of y"):
        small().fit(frame.sort_values("b"), frame["a"].rename("y"))
    assert small().fit(frame, frame["a"] + 1).score(frame, frame["a"] + 1) > 0.9
    endless = TabularClassifier(preset=None, config={"train": {"epochs": 10**8}})
    with pytest.raises(ValueError, match="label 'spam'"):
        endless.fit(X, ["spam"] + ["Spam", "ham", "ham"] * 133)


def test_a_callback_stops_a_run_that_can_be_resumed(tmp_path):
    pd.DataFrame(X, columns=["a", "b", "y"]).to_csv(tmp_path / "rows.csv", index=False)
    config = SMALL | {"data": {"train": tmp_path / "rows.csv", "target": "y"}}
    summary = descent.train(config, tmp_path / "run", on_epoch=lambda row: row["epoch"] == 3)
    assert (summary["status"], summary["epochs"]) == ("interrupted", 3)
    with pytest.raises(ValueError, match="resume=True"):
        descent.train(config, tmp_path / "run")
    assert descent.train(config, tmp_path / "run", resume=True)["epochs"] == 20


def test_ctrl_c_stops_an_explanation_that_would_take_an_hour():
    model = TabularRegressor(
        preset=None, config={"model": {"hidden": [512, 512]}, "train": {"epochs": 1}}
    ).fit(np.tile(X, 9), X[:, 0])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.explain(np.tile(X, (500, 9)))
        time.sleep(5)


def test_it_leaves_the_cpp_runtime_to_other_packages():
    code = "from descent import train; print('libstdc++' in open('/proc/self/maps').read())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_named_targets_are_matched_by_name():
    frame, y = pd.DataFrame(X, columns=list("abc")), pd.DataFrame({"u": X[:, 0], "v": 9 * X[:, 1]})
    model = small().fit(frame, y, eval_set=(frame.assign(u=0), y[["v", "u"]]))
    assert model.summary_["metrics"]["validation_r2"] > 0.9
    assert model.evaluate(frame, y[["v", "u"]])["r2"] > 0.9


def test_one_hot_labels_are_classes_and_come_back_as_they_came():
    y = np.eye(3, dtype=int)[X.argmax(axis=1)]
    model = small(TabularClassifier).fit(X, y)
    assert model.summary_["task"] == "classification" and model.score(X, y) > 0.9
    assert np.array_equal(model.predict(X).argmax(axis=1), model.predict_proba(X).argmax(axis=1))


def test_logits_are_in_the_order_of_the_classes():
    model = small(TabularClassifier).fit(X, np.array([2, 10, -1])[X.argmax(axis=1)])
    assert np.array_equal(model.classes_[model.embed(X, "logits").argmax(axis=1)], model.predict(X))


def test_a_saved_model_predicts_the_array_that_it_was_fitted_on_with_groups(tmp_path):
    model = small().fit(X, X[:, 0], groups=np.arange(400) // 4)
    model.save(tmp_path / "model.safetensors")
    loaded = descent.load(tmp_path / "model.safetensors")
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert np.array_equal(loaded.predict(X[:2]), model.predict(X[:2]))


def test_parameters_reach_into_lists_and_sections_may_be_empty():
    model = small().set_params(config__model__hidden__0=5, config__train=None)
    assert model.fit(X, X[:, 0]).embed(X).shape == (400, 5)
    with pytest.raises(ValueError, match="no key or item '3'"):
        model.set_params(config__model__hidden__3=5)
    with pytest.raises(ValueError, match="x--outer"):
        model.evaluate(X, X[:, 0], by="x--outer")
