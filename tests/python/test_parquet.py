"""The command on files that PyArrow, Polars, DuckDB and openpyxl wrote."""

import io
import json
import os
import subprocess
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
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
    assert said.splitlines()[2].startswith(f"{2**62 + 3},-1.00,1,")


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


def test_kept_texts_times_and_ids_keep_their_types(trainer, frame):
    frame.to_parquet("rows.parquet")
    train(trainer, "rows.parquet")
    kept = {
        "tag": pa.array(["", None]),
        "amount": pa.array([Decimal("12345678901.234567"), None], pa.decimal128(18, 6)),
        "wait": pa.array([1500, None], pa.duration("ms")),
        "bytes": pa.array([b"\xc3\xa9", b""]),
        "uuid": pa.array([bytes(range(16)), None], pa.binary(16)),
        "flag": pa.array([True, None]),
        "level": pa.array(["low", None]).dictionary_encode(),
    }
    table = pa.table(frame[:2])
    pq.write_table(
        pa.table(dict(zip(table.column_names, table, strict=True)) | kept), "new.parquet"
    )
    trainer(
        "predict",
        "run",
        "new.parquet",
        "--out",
        "said.parquet",
        *(f"--keep={name}" for name in kept),
    )
    assert pq.read_table("said.parquet", columns=list(kept)) == pa.table(kept)


def test_a_pandas_index_is_no_input(trainer, frame):
    labels = np.sort(np.random.default_rng(0).choice(10**7, len(frame), replace=False))
    frame.set_axis(labels).to_parquet("plain.parquet")
    frame.set_axis(pd.Index(labels, name="account")).to_parquet("named.parquet")
    frame.set_axis(labels).to_csv("rows.csv")
    for file, name in [
        ("plain.parquet", "__index_level_0__"),
        ("named.parquet", "account"),
        ("rows.csv", "c1"),
    ]:
        assert train(trainer, file, out=name)["columns"][name] == "ignored"


def test_typed_cells_mean_what_their_spelling_does(trainer, frame):
    rows = np.arange(len(frame))
    table = pa.table(
        {
            "until": pa.array(
                [datetime(2020 + row % 4 if row % 9 else 9999, 12, 31) for row in rows],
                pa.timestamp("us"),
            ),
            "grade": np.float32([0.1, 0.2, 0.7])[rows % 3],
            "size": np.where(rows % 7 == 0, -99.9, rows % 13).astype(np.float32),
            "town": [[b"Oslo", b"Bern"][row % 2] for row in rows],
            "card": 2**60 + rows % 5,
            "price": frame["price"],
        }
    )
    pq.write_table(table, "rows.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    pyarrow.csv.write_csv(table, "rows.csv")
    settings = ["data.categorical=[grade]", "data.missing=['-99.9']"]
    assert train(trainer, "rows.parquet", *settings)["columns"]["card"] == "categorical"
    train(trainer, "rows.csv", *settings, out="of_csv")
    assert trainer("predict", "run", "rows.parquet") == trainer("predict", "of_csv", "rows.csv")


def test_typed_text_is_no_missing_marker(trainer):
    regions = ["NA", None, "Europe"] * 100
    pq.write_table(pa.table({"region": regions, "price": [0.5, 5.5, 9.5] * 100}), "rows.parquet")
    train(trainer, "rows.parquet", "train.epochs=100")
    said = pd.read_csv(io.StringIO(trainer("predict", "run", "rows.parquet")))["prediction"]
    assert np.allclose(said[:3], [0.5, 5.5, 9.5], atol=0.3)


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "W-WED", "D", "h"])
def test_a_period_is_read_as_pandas_prints_it(trainer, frame, frequency):
    periods = pd.to_datetime(frame["day"]).dt.to_period(frequency)
    frame.assign(when=periods).to_parquet("rows.parquet")
    frame.assign(when=periods).to_csv("rows.csv", index=False)
    train(trainer, "rows.csv")
    assert trainer("predict", "run", "rows.parquet") == trainer("predict", "run", "rows.csv")


def test_an_int128_column_is_refused_only_if_it_is_used(trainer, frame):
    wide = pl.from_pandas(frame).with_columns(big=pl.col("rooms").cast(pl.Int128))
    wide.write_parquet("rows.parquet")
    train(trainer, "rows.parquet", "data.ignore=[big]")
    assert "'big'" in trainer("--config", "run.yaml", "--set=data.train=rows.parquet", status=2)


def test_linked_partitions_are_read_once(trainer, frame):
    Path("table/k=1").mkdir(parents=True)
    Path("elsewhere").mkdir()
    frame[:150].to_parquet("table/k=1/a.parquet", index=False)
    frame[150:].to_parquet("elsewhere/a.parquet", index=False)
    Path("table/k=2").symlink_to("../elsewhere")
    Path("table/k=1/loop").symlink_to("..")
    assert sum(train(trainer, "table")["rows"].values()) == len(frame)


def test_the_helper_runs_no_file_of_the_working_folder(trainer, frame):
    frame.to_parquet("rows.parquet")
    for module in ("linecache", "json", "pyarrow"):
        Path(f"{module}.py").write_text("open('ran', 'w')")
    train(trainer, "rows.parquet")
    assert not Path("ran").exists()


def test_a_sheet_gives_the_model_of_its_csv(trainer, frame):
    frame = frame.drop(columns="seen")
    frame.to_csv("rows.csv", index=False)
    train(trainer, "rows.csv", out="of_csv")
    with pd.ExcelWriter("one.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        frame.to_excel(book, sheet_name="Sales", index=False, startrow=2)
    with pd.ExcelWriter("two.xlsx") as book:
        frame[:5].to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Sales", index=False)
    refusal = trainer("--config", "run.yaml", "--set=data.train=two.xlsx", status=2)
    assert all(word in refusal for word in ("data.sheet", "Notes", "Sales"))
    train(trainer, "two.xlsx", "data.sheet=Sales")
    expected = trainer("predict", "of_csv", "rows.csv")
    assert trainer("predict", "run", "two.xlsx") == expected
    assert trainer("predict", "of_csv", "-", input=Path("one.xlsx").read_bytes()) == expected
    Path("cut.xlsx").write_bytes(Path("one.xlsx").read_bytes()[:3000])
    assert "damaged" in trainer("predict", "run", "cut.xlsx", status=2)


def test_a_merged_cell_belongs_to_each_of_its_rows(trainer, frame):
    frame = frame[["lift", "rooms", "size", "price"]].sort_values(["lift", "rooms"])
    frame.to_csv("rows.csv", index=False)
    frame.set_index(["lift", "rooms"]).to_excel("rows.xlsx")
    train(trainer, "rows.csv")
    assert trainer("predict", "run", "rows.xlsx") == trainer("predict", "run", "rows.csv")
    frame.assign(size="=1+1")[:5].to_excel("formulas.xlsx", index=False)
    done = subprocess.run(["trainer", "predict", "run", "formulas.xlsx"], capture_output=True)
    assert b"C2 were saved without their results" in done.stderr
