"""Checks that TensorBoard's own reader gets the numbers of metrics.csv, also after a kill.

Usage: python tests/interop/tensorboard_scalars.py build/trainer    (needs tensorboard)
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

CONFIG = Path(__file__).resolve().parents[2] / "configs" / "diabetes.yaml"
EPOCHS = 3000


def check_scalars(reader: EventAccumulator, folder: Path) -> None:
    with (folder / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == EPOCHS
    reader.Reload()
    assert set(reader.Tags()["scalars"]) == set(rows[0]) - {"step"}
    for tag in reader.Tags()["scalars"]:
        events = reader.Scalars(tag)
        assert [event.step for event in events] == [int(row["step"]) for row in rows], tag
        read = np.float32([event.value for event in events])
        written = np.float32([float(row[tag]) for row in rows])
        # metrics.csv rounds the seconds to six digits.
        np.testing.assert_allclose(read, written, rtol=1e-5 if tag == "seconds" else 0)


def kill_past_a_checkpoint(command: list[str], folder: Path) -> None:
    with subprocess.Popen(command) as process:
        while process.poll() is None and len(list(folder.glob("checkpoints/*.safetensors"))) < 3:
            time.sleep(0.001)
        process.kill()
    assert not (folder / "summary.json").exists(), "the run ended before it could be killed"
    # The events then reach further than the checkpoint that is resumed from.
    for checkpoint in sorted(folder.glob("checkpoints/*.safetensors"))[1:]:
        checkpoint.unlink()


def sampled_steps(folder: Path) -> tuple[list[list[int]], object]:
    diagnostics = json.loads((folder / "diagnostics.json").read_text())
    return [span[:2] for span in diagnostics["steps"]["spans"]], diagnostics["tensors"]


def reader_of(folder: Path) -> EventAccumulator:
    return EventAccumulator(str(folder), size_guidance={"scalars": 0})


def main(trainer: str, scratch: Path) -> None:
    command = [trainer, "--config", str(CONFIG), "--quiet"]
    settings = [
        f"train.epochs={EPOCHS}",
        "train.early_stopping=null",
        "checkpoint.every_steps=3000",
    ]
    for setting in settings:
        command += ["--set", setting]

    whole = scratch / "whole"
    subprocess.run([*command, "--out", str(whole)], check=True)
    check_scalars(reader_of(whole), whole)

    killed = scratch / "killed"
    kill_past_a_checkpoint([*command, "--out", str(killed)], killed)
    subprocess.run([*command, "--out", str(killed), "--resume"], check=True)
    check_scalars(reader_of(killed), killed)
    assert sampled_steps(killed) == sampled_steps(whole)
    print("TensorBoard reads the numbers of metrics.csv, also after a kill and a resume")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
