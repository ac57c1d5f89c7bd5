"""The command on files that PyArrow, Polars and DuckDB wrote."""

import io
import json
import os
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def write_arrow(table, path):
    with pa.ipc.new_file(
        path, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
    ) as writer:
        writer.write_table(table)


def arrow_stream(frame, path):
    table = pa.table(frame)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, 77)


WRITERS = {
    **{
        codec: lambda frame, path, codec=codec: frame.to_parquet(
            path, compression=codec, row_group_size=150
        )
        for codec in ("snappy", "gzip", "zstd", "lz4", "brotli")
    },
    "polars": lambda frame, path: pl.from_pandas(frame).write_parquet(path),
    "polars ipc": lambda frame, path: pl.from_pandas(frame).write_ipc(path),
    "duckdb": lambda frame, path: duckdb.from_arrow(pa.table(frame)).write_parquet(path),
    "feather": lambda frame, path: write_arrow(pa.table(frame.astype({"town": "category"})), path),
    "stream": arrow_stream,
}


def train(trainer, file, *settings, out="run"):
    flags = [f"--set={setting}" for setting in (f"data.train={file}", *settings)]
    return json.loads(trainer("--config", "run.yaml", "--out", out, "--json", *flags))


@pytest.mark.parametrize("writer", WRITERS)
def test_a_table_gives_the_model_and_the_answers_of_its_csv(trainer, frame, writer):
    frame.to_csv("rows.csv", index=False)
    WRITERS[writer](frame, "rows.bin")
    train(trainer, "rows.csv", out="of_csv")
    train(trainer, "rows.bin")
    expected = trainer("predict", "of_csv", "rows.csv")
    assert trainer("predict", "run", "rows.bin") == expected
    assert trainer("predict", "of_csv", "-", input=Path("rows.bin").read_bytes()) == expected


def test_types_decide_the_kinds_and_ids_keep_their_digits(trainer, frame):
    rows = np.arange(len(frame))
    columns = {
        "zip": [str(1000 + row % 7) for row in rows],
        "grade": pa.array(rows % 3).dictionary_encode(),
        "cost": [Decimal(int(row % 11) - 5) / 4 for row in rows],
        "wait": pa.array(rows % 5 * 1000, pa.duration("ms")),
        "half": (rows % 9 / 2).astype(np.float16),
        "key": 2**62 + 3 * rows,
        "price": frame["price"],
    }
    # Parquet would keep no dictionary of numbers.
    write_arrow(pa.table(columns), "rows.arrow")
    kinds = train(trainer, "rows.arrow", "data.id=key")["columns"]
    assert list(kinds.values())[:5] == ["categorical"] * 2 + ["numeric"] * 3
    said = trainer("predict", "run", "rows.arrow", "--keep", "cost", "--keep", "wait")
    assert said.splitlines()[2].startswith(f"{2**62 + 3},-1,1,")


def test_a_hive_folder_and_a_glob_add_their_keys(trainer, frame):
    frame.to_csv("rows.csv", index=False)
    train(trainer, "rows.csv")
    frame = frame.assign(row=range(len(frame)))
    pq.write_to_dataset(pa.table(frame), "parts", ["town", "rooms"])
    Path("parts/_SUCCESS").touch()
    expected = pd.read_csv(io.StringIO(trainer("predict", "run", "rows.csv")))
    for parts in ("parts", "parts/*/*/*.parquet"):
        said = pd.read_csv(io.StringIO(trainer("predict", "run", parts, "--keep", "row")))
        assert said.sort_values("row")["prediction"].tolist() == expected["prediction"].tolist()
    assert train(trainer, "parts", out="again")["columns"]["rooms"] == "numeric"


@pytest.mark.parametrize("name", ["said.parquet", "said.arrow"])
def test_predict_writes_typed_columns(trainer, frame, name):
    frame.to_parquet("rows.parquet")
    train(trainer, "rows.parquet", "data.target=lift")
    kept = ["rooms", "town", "day", "seen"]
    trainer(
        "predict", "run", "rows.parquet", "--out", name, *(f"--keep={column}" for column in kept)
    )
    said = (pd.read_parquet if name.endswith("parquet") else pd.read_feather)(name)
    pd.testing.assert_frame_equal(said[kept], pd.read_parquet("rows.parquet")[kept])
    expected = pd.read_csv(io.StringIO(trainer("predict", "run", "rows.parquet")))
    assert np.allclose(said["probability_true"], expected["probability_true"], rtol=1e-12)


def test_a_nested_column_is_refused_by_name_unless_it_is_unused(trainer, frame):
    frame.assign(tags=[["a"]] * len(frame)).to_parquet("rows.parquet")
    said = trainer("--config", "run.yaml", "--set", "data.train=rows.parquet", status=2)
    assert "'tags' is nested" in said
    train(trainer, "rows.parquet", "data.ignore=[tags]")
    assert len(trainer("predict", "run", "rows.parquet").splitlines()) == len(frame) + 1


def test_a_cut_or_damaged_file_is_bad_input(trainer, frame):
    frame.to_parquet("rows.parquet", write_page_checksum=True)
    train(trainer, "rows.parquet")
    whole = Path("rows.parquet").read_bytes()
    for damaged in (whole[:-9], whole[:40], whole[:200] + bytes(99) + whole[299:]):
        Path("bad.parquet").write_bytes(damaged)
        assert "bad.parquet" in trainer(
            "predict", "run", "bad.parquet", "--out", "said.parquet", status=2
        )
        assert not list(Path().glob("said*"))
    Path("bad.parquet").write_bytes(b"\xa7" * 512 + whole[512:])
    assert "cut short or damaged" in trainer("predict", "run", "bad.parquet", status=2)


def test_without_pyarrow_only_parquet_fails_and_says_how_to_get_it(trainer, frame):
    frame.to_csv("rows.csv", index=False)
    frame.to_parquet("rows.parquet")
    lacking = os.environ | {"DESCENT_PYTHON": "no-such-python"}
    trainer("--config", "run.yaml", "--out", "run", env=lacking)
    assert "pip install pyarrow" in trainer("predict", "run", "rows.parquet", env=lacking, status=2)


def test_kept_columns_come_back_as_they_were(trainer, frame):
    frame.to_parquet("rows.parquet")
    train(trainer, "rows.parquet")
    kept = {
        "key": pa.array([Decimal(10**30 + 1), Decimal(-(2**64))], pa.decimal128(38, 0)),
        "sum": pa.array([Decimal("12345678901234567.89"), Decimal("-0.05")], pa.decimal128(20, 2)),
        "share": pa.array([0.1, None], pa.float32()),
        "until": pa.array([253402214400000, 1], pa.timestamp("ms", "UTC")),
    }
    table = pa.table(frame[:2])
    pq.write_table(
        pa.table(dict(zip(table.column_names, table, strict=True)) | kept), "new.parquet"
    )
    flags = [f"--keep={name}" for name in kept]
    trainer("predict", "run", "new.parquet", "--out", "said.parquet", *flags)
    assert pq.read_table("said.parquet", columns=list(kept)) == pa.table(kept)


def test_a_delta_table_is_refused(trainer, frame):
    Path("delta/_delta_log").mkdir(parents=True)
    frame.to_parquet("delta/part.parquet")
    assert "Delta" in trainer("--config", "run.yaml", "--set=data.train=delta", status=2)
