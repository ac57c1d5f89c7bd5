"""Reads and writes Parquet and Arrow IPC files for the trainer, over the socket on stdin."""

import ctypes
import io
import json
import os
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

# The trainer decides what a signal means, and this ends with it.
signal.signal(signal.SIGINT, signal.SIG_IGN)
try:
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyarrow import csv
except ImportError:
    sys.exit(1)

Json = dict[str, Any]
Reply = tuple[Json, list[Any]]
PARSING = csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)


def format_of(kind: pa.DataType) -> str:
    """The first member of the C interface's ArrowSchema, which is nine words long."""
    schema = (ctypes.c_char_p * 9)()
    getattr(kind, "storage_type", kind)._export_to_c(ctypes.addressof(schema))
    return (schema[0] or b"").decode()


def describe_field(field: pa.Field) -> Json:
    is_coded = pa.types.is_dictionary(field.type)
    return {
        "name": field.name,
        "format": format_of(field.type.value_type if is_coded else field.type),
        "index_format": format_of(field.type.index_type) if is_coded else "",
    }


def describe_array(array: pa.Array, payload: list[Any]) -> Json:
    """Appends its buffers to the payload, and gives their sizes."""
    buffers = array.buffers()
    payload.extend(buffer for buffer in buffers if buffer is not None)
    sizes = [0 if buffer is None else buffer.size for buffer in buffers]
    is_coded = pa.types.is_dictionary(array.type)
    dictionary = describe_array(array.dictionary, payload) if is_coded else None
    return {"offset": array.offset, "sizes": sizes, "dictionary": dictionary}


def open_table(path: bytes, kind: str) -> Any:
    file = pa.OSFile(path)
    if kind == "parquet":
        return pq.ParquetFile(file, page_checksum_verification=True, buffer_size=1 << 20)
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


class Output:
    """Takes pieces of CSV, each with the header. Kept columns get the types of `like`."""

    def __init__(self, path: bytes, request: Json, like: pa.Schema) -> None:
        self.file = pa.OSFile(path, "wb")
        self.request = request
        self.like = like
        self.schema: pa.Schema | None = None
        self.writer: Any = None

    def write(self, text: bytes) -> None:
        if self.schema is None:
            header = csv.open_csv(io.BytesIO(text), parse_options=PARSING).schema
            self.start(header.names)
        assert self.schema is not None
        # Arrow reads a time with a zone only if its text has one.
        types = {field.name: self.as_written(field.type) for field in self.schema}
        options = csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
        table = csv.read_csv(io.BytesIO(text), parse_options=PARSING, convert_options=options)
        self.writer.write_table(table.cast(self.schema))

    @staticmethod
    def as_written(kind: pa.DataType) -> pa.DataType:
        return pa.timestamp(kind.unit) if pa.types.is_timestamp(kind) else kind

    def kept_type(self, name: str) -> pa.DataType:
        kind = self.like.field(name).type if self.like.names.count(name) == 1 else pa.string()
        if pa.types.is_time(kind) or pa.types.is_duration(kind) or pa.types.is_float16(kind):
            return pa.float64()
        is_kept = (
            pa.types.is_integer,
            pa.types.is_floating,
            pa.types.is_decimal,
            pa.types.is_boolean,
        )
        is_dated = pa.types.is_date32(kind) or pa.types.is_timestamp(kind)
        return kind if is_dated or any(test(kind) for test in is_kept) else pa.string()

    def start(self, names: list[str]) -> None:
        own = [pa.type_for_alias(alias) for alias in self.request["types"]]
        kept = [self.kept_type(name) for name in names[: -len(own)]]
        self.schema = pa.schema(zip(names, kept + own, strict=True))
        is_parquet = self.request["kind"] == "parquet"
        self.writer = (pq.ParquetWriter if is_parquet else pa.ipc.new_file)(self.file, self.schema)


class Calls:
    """What the trainer may ask. A pass or an output goes by a number that the trainer gives it."""

    def __init__(self) -> None:
        self.passes: dict[int, Iterator[pa.RecordBatch]] = {}
        self.outputs: dict[int, Output] = {}

    def greet(self, _request: Json, _payload: bytes) -> Reply:
        return {}, []

    def describe(self, request: Json, path: bytes) -> Reply:
        schema = schema_of(open_table(path, request["kind"]))
        return {"fields": list(map(describe_field, schema))}, []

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
        columns = [describe_array(array, payload) for array in batch.columns]
        return {"rows": batch.num_rows, "columns": columns}, payload

    def create(self, request: Json, paths: bytes) -> Reply:
        path, source = paths.split(b"\0")
        like = pa.schema([])
        # A damaged source is reported when its rows are read.
        with suppress(pa.ArrowException, OSError):
            like = schema_of(open_table(source, request["source_kind"])) if source else like
        self.outputs[request["number"]] = Output(path, request, like)
        return {}, []

    def write(self, request: Json, text: bytes) -> Reply:
        self.outputs[request["number"]].write(text)
        return {}, []

    def finish(self, request: Json, _payload: bytes) -> Reply:
        output = self.outputs.pop(request["number"])
        output.writer.close()
        output.file.close()
        return {}, []


def answer(calls: Calls, request: Json, payload: bytes) -> Reply:
    try:
        reply: Reply = getattr(calls, request["call"])(request, payload)
    except (pa.ArrowException, OSError, ValueError) as error:
        is_writing = request["call"] in ("create", "write", "finish")
        cause = "it cannot be written" if is_writing else "it is cut short or damaged"
        remedy = "" if is_writing else "; copy or export it again"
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
