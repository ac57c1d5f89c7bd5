"""Reads and writes Parquet and Arrow IPC files for the trainer, over the socket on stdin."""

import ctypes
import json
import os
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from workbook import WorkbookError, convert_sheet

# The trainer decides what a signal means, and this ends with it.
signal.signal(signal.SIGINT, signal.SIG_IGN)
try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    sys.exit(1)

Json = dict[str, Any]
Reply = tuple[Json, list[Any]]
EPOCH = datetime(1970, 1, 1)
WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]


def format_of(kind: pa.DataType) -> str:
    """The first member of the C interface's ArrowSchema, which is nine words long."""
    schema = (ctypes.c_char_p * 9)()
    getattr(kind, "storage_type", kind)._export_to_c(ctypes.addressof(schema))
    return (schema[0] or b"").decode()


def period_frequency(field: pa.Field) -> str | None:
    """pandas stores a period as its number since 1970, and the length of one beside the field."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") != b"pandas.period":
        return None
    return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])


def period_text(frequency: str, number: int) -> str:
    """As pandas prints it, which is how the cells of a frame are read."""
    unit, _, anchor = frequency.lstrip("0123456789").partition("-")
    if unit in ("A", "Y"):
        return str(1970 + number)
    if unit == "Q":
        return f"{1970 + number // 4}Q{number % 4 + 1}"
    if unit == "M":
        return f"{1970 + number // 12}-{number % 12 + 1:02}"
    if unit == "W":
        last = EPOCH + timedelta(7 * number - 4 + WEEKDAYS.index(anchor or "SUN"))
        return f"{last - timedelta(6):%Y-%m-%d}/{last:%Y-%m-%d}"
    seconds = {"D": 86400, "h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1}
    if unit not in seconds:
        raise pa.ArrowNotImplementedError(f"periods of the frequency {frequency}")
    return str(EPOCH + timedelta(seconds=number * seconds[unit]))


def spell_periods(field: pa.Field, column: pa.Array) -> pa.Array:
    if (frequency := period_frequency(field)) is None:
        return column
    coded = column.dictionary_encode()
    texts = list(map(partial(period_text, frequency), coded.dictionary.to_pylist()))
    return pa.array(texts, pa.string()).take(coded.indices)


def describe_field(field: pa.Field, has_unknown_types: bool, spells_periods: bool) -> Json:
    is_coded = pa.types.is_dictionary(field.type)
    is_period = spells_periods and period_frequency(field) is not None
    kind = pa.string() if is_period else field.type.value_type if is_coded else field.type
    # Parquet stores a type that Arrow lacks, such as Polars' Int128, as plain bytes.
    is_unknown = has_unknown_types and pa.types.is_fixed_size_binary(kind)
    return {
        "name": field.name,
        "format": "?" if is_unknown else format_of(kind),
        "index_format": format_of(field.type.index_type) if is_coded else "",
        "is_typed": not is_period,
    }


def describe_array(array: pa.Array, payload: list[Any]) -> Json:
    """Appends its buffers to the payload, and gives their sizes."""
    buffers = array.buffers()
    payload.extend(buffer for buffer in buffers if buffer is not None)
    sizes = [0 if buffer is None else buffer.size for buffer in buffers]
    is_coded = pa.types.is_dictionary(array.type)
    dictionary = describe_array(array.dictionary, payload) if is_coded else None
    return {"offset": array.offset, "sizes": sizes, "dictionary": dictionary}


class PlainParquetFile(pq.ParquetFile):  # type: ignore[misc]
    """Read by Parquet's own types, as the Arrow types that it also states cannot all be read."""

    def __init__(self, file: Any, **options: Any) -> None:
        length = int.from_bytes(file.read_at(4, file.size() - 8), "little") + 8
        footer = file.read_at(length, file.size() - length).replace(
            b"ARROW:schema", b"ARROW:unused"
        )
        metadata = pq.read_metadata(pa.BufferReader(b"PAR1" + footer))
        super().__init__(file, metadata=metadata, **options)


def open_parquet(file: Any) -> pq.ParquetFile:
    # As nanoseconds, INT96 times beyond the year 2262 would wrap around.
    options = {
        "page_checksum_verification": True,
        "buffer_size": 1 << 20,
        "coerce_int96_timestamp_unit": "us",
    }
    try:
        return pq.ParquetFile(file, **options)
    except pa.ArrowNotImplementedError:
        return PlainParquetFile(file, **options)


def open_table(path: bytes, kind: str) -> Any:
    file = pa.OSFile(path)
    if kind == "parquet":
        return open_parquet(file)
    is_file = file.read_at(6, 0) == b"ARROW1"
    file.seek(0)
    return pa.ipc.open_file(file) if is_file else pa.ipc.open_stream(file)


def schema_of(table: Any) -> pa.Schema:
    return table.schema_arrow if isinstance(table, pq.ParquetFile) else table.schema


def batches_of(table: Any, places: list[int]) -> Iterator[pa.RecordBatch]:
    if not isinstance(table, pq.ParquetFile):
        is_file = isinstance(table, pa.ipc.RecordBatchFileReader)
        batches = map(table.get_batch, range(table.num_record_batches)) if is_file else table
        yield from (batch.select(places) for batch in batches)
        return
    names = table.schema_arrow.names
    wanted = [names[place] for place in places]
    # Names can only choose columns if each stands for one.
    columns = wanted if wanted and len(set(names)) == len(names) else None
    rows = 1 + 1_000_000 // max(len(places), 15)
    for group in range(table.num_row_groups):
        for batch in table.iter_batches(rows, [group], columns, use_threads=False):
            yield batch.select(wanted if columns else places)


def as_type(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    """The trainer spells a kept cell with all its digits, and a time or a duration in seconds."""
    if pa.types.is_dictionary(kind):
        return as_type(texts, kind.value_type).dictionary_encode()
    if getattr(kind, "storage_type", kind) == pa.binary(16):
        return pa.array([text and UUID(text).bytes for text in texts.to_pylist()], kind)
    if pa.types.is_time(kind) or pa.types.is_duration(kind):
        per_second = 1000 ** ["s", "ms", "us", "ns"].index(kind.unit)
        ticks = [text and round(float(text) * per_second) for text in texts.to_pylist()]
        return pa.array(ticks, kind)
    if pa.types.is_timestamp(kind):
        return texts.cast(pa.timestamp(kind.unit)).cast(kind)
    if pa.types.is_null(kind):
        return pa.nulls(len(texts))
    return texts.cast(pa.float32() if pa.types.is_float16(kind) else kind).cast(kind)


class Output:
    """Takes the blocks that ArrowBlocks makes. Kept columns get their types from `like`."""

    def __init__(self, path: bytes, request: Json, like: pa.Schema) -> None:
        self.file = pa.OSFile(path, "wb")
        self.names: list[str] = request["names"]
        self.texts: int = request["texts"]
        own = [pa.type_for_alias(alias) for alias in request["types"]]
        self.types = [self.kept_type(like, name) for name in self.names[: -len(own)]] + own
        is_parquet = request["kind"] == "parquet"
        if not is_parquet:
            # An Arrow file cannot hold another dictionary for each batch.
            self.types = [getattr(kind, "value_type", kind) for kind in self.types]
        empty = self.table_of([pa.array([], pa.string())] * len(self.names))
        self.writer = (pq.ParquetWriter if is_parquet else pa.ipc.new_file)(self.file, empty.schema)

    @staticmethod
    def kept_type(like: pa.Schema, name: str) -> pa.DataType:
        is_typed = like.names.count(name) == 1 and period_frequency(like.field(name)) is None
        is_flat = is_typed and not pa.types.is_nested(like.field(name).type)
        return like.field(name).type if is_flat else pa.string()

    def table_of(self, columns: list[pa.Array]) -> pa.Table:
        return pa.table(list(map(as_type, columns, self.types)), names=self.names)

    def write(self, blocks: bytes) -> None:
        stream, tables = pa.BufferReader(blocks), []

        def number() -> int:
            return int.from_bytes(stream.read(8), sys.byteorder)

        def column(rows: int, kind: pa.DataType) -> pa.Array:
            buffers = [pa.py_buffer(stream.read(number())) for _ in range(kind.num_buffers)]
            return pa.Array.from_buffers(kind, rows, buffers)

        kinds = [pa.large_string()] * self.texts + [pa.float64()] * (len(self.names) - self.texts)
        while stream.tell() < len(blocks):
            tables.append(self.table_of(list(map(partial(column, number()), kinds))))
        if tables:
            self.writer.write_table(pa.concat_tables(tables))


class Calls:
    """What the trainer may ask. A pass or an output goes by a number that the trainer gives it."""

    def __init__(self) -> None:
        self.passes: dict[int, Iterator[pa.RecordBatch]] = {}
        self.outputs: dict[int, Output] = {}

    def greet(self, _request: Json, _payload: bytes) -> Reply:
        return {}, []

    def describe(self, request: Json, path: bytes) -> Reply:
        table = open_table(path, request["kind"])
        schema, is_plain = schema_of(table), isinstance(table, PlainParquetFile)
        pandas = (schema.metadata or {}).get(b"pandas", b"").decode(errors="replace")
        fields = [describe_field(field, is_plain, request["spells_periods"]) for field in schema]
        return {"fields": fields, "pandas": pandas}, []

    def convert_sheet(self, request: Json, paths: bytes) -> Reply:
        source, target = (Path(os.fsdecode(path)) for path in paths.split(b"\0"))
        return convert_sheet(source, target, request), []

    def read(self, request: Json, path: bytes) -> Reply:
        if request["number"] not in self.passes:
            table = open_table(path, request["kind"])
            self.passes[request["number"]] = batches_of(table, request["places"])
        batch = next(self.passes[request["number"]], None)
        if batch is None:
            del self.passes[request["number"]]
            return {}, []
        batch.validate(full=True)
        payload: list[Any] = []
        arrays = batch.columns
        if request["spells_periods"]:
            arrays = map(spell_periods, batch.schema, arrays)
        columns = [describe_array(array, payload) for array in arrays]
        return {"rows": batch.num_rows, "columns": columns}, payload

    def create(self, request: Json, paths: bytes) -> Reply:
        path, source = paths.split(b"\0")
        like = pa.schema([])
        # A damaged source is reported when its rows are read.
        with suppress(pa.ArrowException, OSError):
            like = schema_of(open_table(source, request["source_kind"])) if source else like
        self.outputs[request["number"]] = Output(path, request, like)
        return {}, []

    def write(self, request: Json, blocks: bytes) -> Reply:
        self.outputs[request["number"]].write(blocks)
        return {}, []

    def finish(self, request: Json, _payload: bytes) -> Reply:
        output = self.outputs.pop(request["number"])
        output.writer.close()
        output.file.close()
        return {}, []


def answer(calls: Calls, request: Json, payload: bytes) -> Reply:
    try:
        reply: Reply = getattr(calls, request["call"])(request, payload)
    except WorkbookError as error:
        return {"fault": str(error), "is_writing": False}, []
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        is_writing = request["call"] in ("create", "write", "finish")
        cause = "it cannot be written" if is_writing else "it is cut short or damaged"
        remedy = "" if is_writing else "; copy or export it again"
        if isinstance(error, pa.ArrowNotImplementedError) and not is_writing:
            cause, remedy = "it has a type that cannot be read", "; export it without that column"
        detail = " ".join(str(error).split())
        return {"fault": f"{cause} ({detail}){remedy}", "is_writing": is_writing}, []
    return reply


def main() -> None:
    calls = Calls()
    with suppress(ConnectionError), socket.socket(fileno=0).makefile("rwb") as stream:
        while len(sizes := stream.read(16)) == 16:
            request, payload = (stream.read(size) for size in struct.unpack("=QQ", sizes))
            header, buffers = answer(calls, json.loads(request), payload)
            text = json.dumps(header).encode()
            stream.write(struct.pack("=QQ", len(text), sum(map(len, buffers))) + text)
            for buffer in buffers:
                stream.write(buffer)
            stream.flush()
    # Nothing is left to tidy, and the trainer waits.
    os._exit(0)


main()
