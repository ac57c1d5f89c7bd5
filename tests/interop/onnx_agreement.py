"""Compares what ONNX Runtime makes of an exported model with `trainer predict`.

Usage: python tests/interop/onnx_agreement.py build/trainer MODEL TABLE.csv [DATE_COLUMN]...
"""

import csv
import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd

TOLERANCE = 1e-5
onnxruntime.disable_telemetry_events()


def open_exported(trainer: str, model: Path) -> onnxruntime.InferenceSession:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.onnx")
        subprocess.run([trainer, "export", model, "--onnx", file], check=True, capture_output=True)
        onnx.checker.check_model(file, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(file.read_bytes(), options)


def raw_columns(session: onnxruntime.InferenceSession, table: Path, dates: Sequence[str]) -> dict:
    """Markers and renames are left for the graph, but for texts among numbers."""
    cells = pd.read_csv(table, dtype=str, keep_default_na=False, skipinitialspace=True)
    columns = {}
    for port in session.get_inputs():
        texts = cells[port.name]
        if port.type == "tensor(string)":
            columns[port.name] = texts.to_numpy(object)
        elif port.name in dates:
            since = pd.to_datetime(texts, format="ISO8601") - pd.Timestamp(0)
            columns[port.name] = since.dt.total_seconds().to_numpy(float)
        else:
            columns[port.name] = np.array(["nan" if t in ("", "NA") else t for t in texts], float)
    return columns


def predicted_columns(trainer: str, model: Path, table: Path) -> dict[str, np.ndarray]:
    command = [trainer, "predict", model, table, "--raw", "--quiet", "--allow-drift"]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    return {
        name: np.array(cells) for name, *cells in zip(*csv.reader(io.StringIO(text)), strict=True)
    }


def largest_error(got: list[np.ndarray], expected: dict[str, np.ndarray]) -> float:
    """Labels must be equal. A regression's error is relative; near 0, to the typical value."""
    errors = []
    for ours, (name, texts) in zip(got, expected.items(), strict=True):
        assert ours.shape == texts.shape, name
        if ours.dtype == object:
            assert ours.tolist() == texts.tolist(), name
            continue
        numbers = texts.astype(float)
        size = np.maximum(abs(numbers), numbers.std()) if name.startswith("prediction") else 1
        errors.append(abs(ours - numbers) / size)
    return float(np.max(errors))


def main(trainer: str, model: Path, table: Path, dates: Sequence[str]) -> None:
    session = open_exported(trainer, model)
    columns = raw_columns(session, table, dates)
    start = time.perf_counter()
    got = session.run(None, columns)
    microseconds = 1e6 * (time.perf_counter() - start) / len(got[0])
    error = largest_error(got, predicted_columns(trainer, model, table))
    print(
        f"{len(got[0])} rows, largest error {error:.1e}, {microseconds:.0f} µs a row on one thread"
    )
    assert error <= TOLERANCE


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
