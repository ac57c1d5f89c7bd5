"""Exports every kind of task, input and layer, and holds ONNX Runtime to `trainer predict`.

Usage: python tests/interop/onnx_models.py build/trainer
"""

import json
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
from onnx_agreement import TOLERANCE, largest_error, open_exported, predicted_columns, raw_columns

DATES = ["day", "moment"]
NUMBERS = ["body mass", "größe 身長", "serial", "Add", "dense1.weight", "rating", "level", "gauge"]
CATEGORIES = ["town", "rare", "constant_1"]
WORDS = ["Senior", "engineer", "enginer", "nurse", "II", "größe", "part-time", "身長", "x", "不好,"]
TARGETS = {
    "classes": ["kind"],
    "two classes": ["tall"],
    "value": ["price"],
    "values": ["price", "year"],
    "amount": ["sold"],
    "mixed": ["margin"],
    "labels": ["red", "tall", "old one"],
}
ACTIVATIONS = ["relu", "tanh", "sigmoid", "gelu", "silu", "leaky_relu", "selu", "linear"]
BINS = "model.number_embedding={type: piecewise_linear, bins: %d, width: 3}"
WAVES = "model.number_embedding={type: periodic, frequencies: 5, sigma: 0.3, width: 3}"
VECTORS = "model.category_embedding={width: 3, min_categories: %d}"
OWN_OPTIONS = "{width: 9, activation: tanh, residual: true, batch_norm: true, dropout: 0.2}"
EXTRAS = ["input_scale", "layer_norm", "batch_norm", "residual", "learned_slope", "extrapolate"]
ALL_EXTRAS = [f"model.{extra}=true" for extra in EXTRAS]
EVERYTHING = [BINS % 256, VECTORS % 6, *ALL_EXTRAS, "data.normalize=quantile", "model.dropout=0.1"]
MONOTONE = "model.monotone={Add: increasing, body mass: decreasing}"
CALIBRATED = "calibration=temperature"
WEIGHTS = "data.class_weights=balanced"
AMOUNTS = [
    "loss=tweedie",
    "loss=quantile",
    "data.target_transform=log1p",
    "data.keep_nonnegative=true",
]
INPUTS = NUMBERS + DATES + CATEGORIES

# The task, the inputs and the settings.
CASES = [
    *[(task, INPUTS, []) for task in TARGETS],
    *[(task, INPUTS, [*EVERYTHING, "train.folds=3"]) for task in TARGETS],
    *[("classes", INPUTS, [f"model.activation={name}"]) for name in ACTIVATIONS],
    *[("value", INPUTS, [f"model.activation={name}", *ALL_EXTRAS]) for name in ACTIVATIONS],
    *[("classes", INPUTS, [extra]) for extra in ALL_EXTRAS],
    *[("classes", INPUTS, [BINS % bins]) for bins in (1, 2, 5, 48)],
    *[("value", INPUTS, [f"data.normalize={kind}"]) for kind in ("robust", "quantile")],
    ("value", ["größe 身長", "Add", "rating", "town"], ["data.normalize=none"]),
    ("classes", INPUTS, [WAVES, VECTORS % 1]),
    ("values", INPUTS, [WAVES, "train.folds=2", "data.normalize=robust"]),
    ("classes", INPUTS, ["model.hidden=[]"]),
    ("classes", INPUTS, ["model.heads=3"]),
    ("classes", INPUTS, [f"model.hidden=[9, {OWN_OPTIONS}, 9]"]),
    ("values", INPUTS, [*EVERYTHING, "model.heads=2", "train.folds=2"]),
    ("classes", INPUTS, ["preset=tabular"]),
    ("value", INPUTS, ["preset=tabular"]),
    ("classes", [*INPUTS, "notes"], ["data.columns.notes=text"]),
    ("mixed", INPUTS, ["data.generate={}"]),
    ("mixed", [*CATEGORIES, "rating"], ["data.generate={}", "train.folds=2", *EVERYTHING]),
    ("value", ["notes", "Add"], ["preset=tabular_best", "train.folds=2"]),
    ("two classes", INPUTS, [CALIBRATED, WEIGHTS, "decision.min_recall=0.9", "data.positive=0"]),
    ("classes", INPUTS, [CALIBRATED, WEIGHTS, "train.folds=2"]),
    ("labels", INPUTS, [CALIBRATED, "decision.maximize=f1"]),
    *[("amount", INPUTS, [setting, "train.folds=2"]) for setting in AMOUNTS],
    ("classes", ["Add"], [BINS % 8, "data.normalize=quantile"]),
    ("value", INPUTS, [MONOTONE, *EVERYTHING, "model.heads=2"]),
    ("two classes", INPUTS, [MONOTONE, "preset=tabular", "data.positive=0"]),
    ("labels", INPUTS, [MONOTONE, "model.hidden=[]"]),
    ("classes", DATES, [BINS % 64]),
    ("classes", CATEGORIES, []),
    ("labels", CATEGORIES, [VECTORS % 6, "model.input_scale=true", "train.folds=2"]),
]


def make_table(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    x = random.normal(size=(4, rows))
    start = pd.Timestamp("1968-03-01")
    days = start + pd.to_timedelta(random.integers(0, 25_000, rows), "D")
    towns = ["Zürich", "Oslo", "OSLO", "a, b", "None", "", "NA", "unknown", "-200", "nowhere"]
    table = pd.DataFrame(
        {
            "body mass": np.exp(8 + x[0]).round(1),
            "größe 身長": x[1],
            "serial": 1_700_000_000 + random.integers(0, 900, rows) / 7,
            "Add": np.where(random.random(rows) < 0.1, np.nan, x[2]),
            "dense1.weight": np.where(random.random(rows) < 0.1, -200, x[3].round(2)),
            "rating": random.integers(1, 8, rows),
            # Its only gap is in some folds' training rows, and it has no quantiles.
            "level": np.where(np.arange(rows) == 5, np.nan, 3.5),
            # Its two sentinels become categories beside its numbers.
            "gauge": np.select([x[0] > 1, x[1] > 1], [-99.9, 9999], 5 + random.random(rows)),
            "day": days.strftime("%Y-%m-%d"),
            # Quarters of a day are where sines and cosines are all but 0.
            "moment": days + pd.to_timedelta(3 * random.integers(0, 8, rows), "h"),
            "town": random.choice(towns, rows),
            "rare": [f"r{code}" for code in random.zipf(1.5, rows) % 60],
            "constant_1": random.choice(["x", "y"], rows),
            "kind": np.array(["a b", "é", "=1"])[np.argmax(x[:3], axis=0)],
            "price": 40 * x[1] + 10 * x[2] ** 2,
            "sold": np.maximum(9 * x[1] + x[2], 0),
            "notes": [" ".join(random.choice(WORDS, random.integers(0, 5))) for _ in range(rows)],
            "year": 2000 + x[0] / 10,
            "red": (x[0] > 0).astype(int),
            "tall": (x[1] > 0).astype(int),
            "old one": (x[2] > 0.5).astype(int),
        }
    )
    # Only a product, a ratio and a pair of categories tell this target.
    pair = table["town"].isin(towns[:5]) == (table["constant_1"] == "x")
    table["margin"] = x[1] * x[2] + np.tanh(x[1] / x[3]) + 2 * pair
    table.loc[::17, "day"] = "1900-01-01"
    table.loc[::23, "moment"] = pd.NaT
    return table


def make_new_rows(training: pd.DataFrame) -> pd.DataFrame:
    """Rows that lie on the knots, fresh ones, and some unlike any in training."""
    odd = make_table(40, seed=2)
    odd["day"] += " 17:30:00"
    odd["moment"] += pd.Timedelta(seconds=4321.25)
    odd["größe 身長"] *= 3
    odd["level"] = 4
    odd.loc[::2, "town"] = unicodedata.normalize("NFD", "Zürich")
    odd.loc[1::4, "town"] = "ZÜRICH"
    odd.loc[3::4, "town"] = "-200.0"
    odd.loc[1::6, "day"] = "2199-12-31"
    odd.loc[::3, CATEGORIES] = "never seen"
    odd.loc[::5, NUMBERS] = np.nan
    odd.loc[::7, [*CATEGORIES, "day"]] = ""
    # predict renames 7, but not 7.0.
    return pd.concat([training, make_table(200, seed=1), odd]).astype({"rating": "Int64"})


def train(trainer: str, folder: Path, task: str, inputs: list[str], settings: list[str]) -> Path:
    config = {
        "data": {
            "train": "train.csv",
            "target": TARGETS[task],
            "task": "multilabel" if task == "labels" else "auto",
            "ignore": [
                name
                for name in pd.read_csv(folder / "train.csv", nrows=0)
                if name not in inputs + TARGETS[task]
            ],
            "missing": ["-200", "unknown", "1900-01-01"],
            "rename": {"OSLO": "Oslo", "nowhere": "NA", "rating": {"7": "1", "1": "2", "6": "NA"}},
        },
        "model": {"hidden": [12, 12]},
        # Fast enough to take every weight far from where it starts.
        "optimizer": {"type": "adam", "learning_rate": 0.01},
        "train": {"epochs": 4, "batch_size": 32, "threads": 1},
    }
    (folder / "run.yaml").write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
    command = [trainer, "--config", folder / "run.yaml", "--out", folder / "run", "--overwrite"]
    command += [word for setting in settings for word in ("--set", setting)]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert finished.returncode == 0, finished.stderr
    return folder / "run"


def check_case(
    trainer: str, folder: Path, task: str, inputs: list[str], settings: list[str]
) -> float:
    model = train(trainer, folder, task, inputs, settings)
    if "data.generate={}" in settings:
        names = json.dumps(json.loads((model / "diagnostics.json").read_text())["generated"])
        assert "target mean by" in names and ("Add" not in inputs or " * " in names), names
    session = open_exported(trainer, model)
    expected = predicted_columns(trainer, model, folder / "new.csv")
    assert sorted(port.name for port in session.get_inputs()) == sorted(inputs)
    assert [port.name for port in session.get_outputs()] == list(expected)

    columns = raw_columns(session, folder / "new.csv", DATES)
    for rows in (0, 1):
        few = session.run(None, {name: cells[:rows] for name, cells in columns.items()})
        assert all(output.shape == (rows,) for output in few)
    return largest_error(session.run(None, columns), expected)


def check_inputs_named_as_outputs(trainer: str, folder: Path) -> None:
    names = {"Add": "prediction", "serial": "prediction_", "town": "probability_é"}
    make_table(200, seed=3).rename(columns=names).to_csv(folder / "train.csv", index=False)
    model = train(trainer, folder, "classes", [*names.values(), "rating"], [])
    session = open_exported(trainer, model)
    outputs = [port.name for port in session.get_outputs()]
    assert outputs == ["prediction__", "probability_=1", "probability_a b", "probability_é_"]
    got = session.run(None, raw_columns(session, folder / "train.csv", []))
    assert largest_error(got, predicted_columns(trainer, model, folder / "train.csv")) <= TOLERANCE


def check_matrix_export(trainer: str, folder: Path) -> None:
    inputs = ["größe 身長", "Add", "rating"]
    for task in ("classes", "values"):
        table = make_table(200, seed=4)[inputs + TARGETS[task]]
        table.to_csv(folder / "train.csv", index=False)
        model = train(trainer, folder, task, inputs, [])
        graph = subprocess.check_output([trainer, "export", model, "--onnx", "-", "--matrix"])
        matrix = table[inputs].to_numpy(np.float32)
        [outputs] = onnxruntime.InferenceSession(graph).run(None, {"inputs": matrix})
        expected = list(predicted_columns(trainer, model, folder / "train.csv").values())
        numbers = np.array(expected[-outputs.shape[1] :], float)
        assert np.allclose(outputs.T, numbers, rtol=1e-5, atol=1e-4)


def main(trainer: str, folder: Path) -> None:
    training = make_table(600, seed=0)
    training.to_csv(folder / "train.csv", index=False)
    make_new_rows(training).to_csv(folder / "new.csv", index=False)
    errors = []
    for case in CASES:
        try:
            errors.append(check_case(trainer, folder, *case))
            assert errors[-1] <= TOLERANCE, errors[-1]
        except Exception as error:
            error.add_note(f"in the case {case}")
            raise
    check_inputs_named_as_outputs(trainer, folder)
    check_matrix_export(trainer, folder)
    print(f"ONNX Runtime agrees with predict on {len(errors)} models, to {max(errors):.1e}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
