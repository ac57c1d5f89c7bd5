"""Checks that the safetensors package reads our files, and that training starts from its own.

Usage: python tests/interop/safetensors_files.py build/trainer
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

CONFIG = Path(__file__).resolve().parents[2] / "configs" / "diabetes.yaml"


def train(trainer: str, out: Path, *settings: str) -> None:
    command = [trainer, "--config", CONFIG, "--out", out, "--quiet"]
    for setting in ("train.epochs=2", "model.hidden=[7]", "expect=null", *settings):
        command += ["--set", setting]
    subprocess.run(command, check=True, capture_output=True)


def check_reading(trainer: str, folder: Path) -> None:
    train(trainer, folder / "plain")
    train(trainer, folder / "folds", "data.validation=null", "train.folds=2")
    shapes = {
        "dense1.weight": (7, 10),
        "dense1.bias": (7,),
        "output.weight": (1, 7),
        "output.bias": (1,),
    }
    for run, prefixes in (("plain", [""]), ("folds", ["fold1.", "fold2."])):
        tensors = load_file(folder / run / "model.safetensors")
        expected = {prefix + name: shape for prefix in prefixes for name, shape in shapes.items()}
        assert {name: tensor.shape for name, tensor in tensors.items()} == expected

    checkpoints = list(folder.glob("plain/checkpoints/*.safetensors"))
    assert checkpoints
    for path in [*checkpoints, *folder.glob("*/model.safetensors")]:
        tensors = load_file(path).values()
        assert tensors and all(np.isfinite(tensor).all() for tensor in tensors), path
        with safe_open(path, "numpy") as file:
            assert file.metadata()["format"].startswith("descent.")
            assert json.loads(file.metadata()["content"])


def check_round_trip(trainer: str, folder: Path) -> None:
    random = np.random.default_rng(0)
    written = {
        name: random.normal(size=tensor.shape).astype(np.float32)
        for name, tensor in load_file(folder / "plain/model.safetensors").items()
    }
    start = folder / "start.safetensors"
    save_file(written, start)
    train(trainer, folder / "kept", f"model.init_from={start}", "params=[{match: '*', lr_mult: 0}]")
    kept = load_file(folder / "kept/model.safetensors")
    for name, tensor in written.items():
        np.testing.assert_array_equal(kept[name], tensor)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check_reading(sys.argv[1], Path(temporary))
        check_round_trip(sys.argv[1], Path(temporary))
    print("safetensors reads models and checkpoints, and its own tensors come back bit for bit")
