"""Runs the commands and the Python of docs/export.md, and compares their results with predict's.

Usage: python tests/interop/export_guide.py build/trainer
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from onnx_agreement import TOLERANCE, largest_error, predicted_columns

ROOT = Path(__file__).resolve().parents[2]


def follow_section(heading: str, trainer: Path) -> dict:
    """Returns the variables that its Python leaves."""
    guide = (ROOT / "docs/export.md").read_text(encoding="utf-8")
    section = guide.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    environment = os.environ | {"PATH": f"{trainer.parent}{os.pathsep}{os.environ['PATH']}"}
    variables = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "python":
            exec(code, variables)
        else:
            subprocess.run(["bash", "-ec", code], env=environment, check=True, capture_output=True)
    return variables


def check_onnx_runtime(trainer: Path) -> None:
    results = follow_section("ONNX Runtime", trainer)["results"]
    expected = predicted_columns(str(trainer), Path("runs/penguins"), Path("datasets/penguins.csv"))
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
            Path(name).symlink_to(ROOT / name)
        check_onnx_runtime(command)
        check_pytorch(command)
    print("The export guide's ONNX Runtime and PyTorch programs give predict's numbers")
