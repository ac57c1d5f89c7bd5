"""Runs the code of docs/reference/export.md, and compares its results with those of predict.

Usage: python tests/interop/export_guide.py build/trainer
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from onnx_agreement import TOLERANCE, largest_error, predicted_columns

ROOT = Path(__file__).resolve().parents[2]


def follow_section(heading: str, trainer: Path, name: str = "penguins") -> dict:
    """Returns the variables that its Python leaves. `name` takes the place of the penguins."""
    guide = (ROOT / "docs/reference/export.md").read_text(encoding="utf-8")
    section = guide.split(f"\n## {heading}\n")[1].split("\n## ")[0].replace("penguins", name)
    environment = os.environ | {"PATH": f"{trainer.parent}{os.pathsep}{os.environ['PATH']}"}
    variables = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "python":
            exec(code, variables)
        else:
            subprocess.run(["bash", "-ec", code], env=environment, check=True, capture_output=True)
    return variables


def write_coded_table() -> None:
    """Its categories are those that pandas takes for numbers, booleans or gaps."""
    random = np.random.default_rng(0)
    spellings = {
        "zip": ["06108", "01067", "80331", ""],
        "grade": ["1", "2", "2.0", "3", ""],
        "flag": ["True", "False", "TRUE"],
        "region": ["EU", "NA", "US", ""],
    }
    picks = {name: random.integers(len(cells), size=200) for name, cells in spellings.items()}
    table = pd.DataFrame({name: np.array(spellings[name])[pick] for name, pick in picks.items()})
    table["y"] = np.where(sum(picks.values()) > 5, "high", "low")
    table.to_csv("datasets/coded.csv", index=False)
    Path("configs/coded.yaml").write_text(
        "data: {train: ../datasets/coded.csv, target: y, categorical: [grade]}"
    )


def check_onnx_runtime(trainer: Path, name: str) -> None:
    results = follow_section("ONNX Runtime", trainer, name)["results"]
    expected = predicted_columns(str(trainer), Path("runs", name), Path(f"datasets/{name}.csv"))
    assert list(results) == list(expected)
    assert largest_error(list(results.values()), expected) <= TOLERANCE


def check_pytorch(trainer: Path) -> None:
    variables = follow_section("PyTorch", trainer)
    expected = predicted_columns(str(trainer), Path("runs/digits"), Path("datasets/digits.csv"))
    probabilities = torch.unbind(variables["probabilities"], dim=1)
    got = [np.array(variables["labels"], object), *(column.numpy() for column in probabilities)]
    assert largest_error(got, expected) <= TOLERANCE


if __name__ == "__main__":
    command = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        for name in ("configs", "datasets"):
            shutil.copytree(ROOT / name, name)
        write_coded_table()
        check_onnx_runtime(command, "penguins")
        check_onnx_runtime(command, "coded")
        check_pytorch(command)
    print("The export guide's ONNX Runtime and PyTorch programs give predict's numbers")
