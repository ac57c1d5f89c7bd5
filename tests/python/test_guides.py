"""Runs the Python blocks of the guides. tests/guides/run.py runs their shell blocks."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def folder_with_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("configs", "datasets"):
        shutil.copytree(ROOT / name, name)


def follow(guide, *headings):
    """Runs the blocks of these sections, or of all. Returns the variables that they leave."""
    text = (ROOT / "docs/guides" / guide).read_text(encoding="utf-8")
    if headings:
        text = "".join(text.split(f"\n## {name}\n")[1].split("\n## ")[0] for name in headings)
    variables = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, variables)
        elif language == "sh":
            subprocess.run(["bash", "-euc", code], check=True)
    return variables


def test_the_notebook_guide():
    left = follow("notebook.md")
    assert left["scores"]["accuracy"] > 0.9
    assert left["model"].feature_importances_.sum() == pytest.approx(1)
    assert left["search"].best_params_ == {"config__optimizer__learning_rate": 0.01}
    assert list(left["loaded"].predict([left["penguin"]])) == ["Gentoo"]


def test_deploying_with_python(capsys):
    follow("deploy.md", "Take the model file", "From Python")
    assert "['Gentoo']" in capsys.readouterr().out


def test_deploying_with_onnx(capsys):
    pytest.importorskip("onnxruntime")
    follow("deploy.md", "Take the model file", "As ONNX")
    assert "['Gentoo']" in capsys.readouterr().out
