"""Hands the tables of pandas, Polars, PyArrow and NumPy over as Arrow's."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

# Below this, converting to Arrow takes longer than predicting.
FEW_ROWS = 16


def is_from(library: str, table: object) -> bool:
    return library in sys.modules and isinstance(table, sys.modules[library].DataFrame)


def has_names(table: Any) -> bool:
    if is_from("pandas", table):
        return any(name != place for place, name in enumerate(table.columns))
    return hasattr(table, "__arrow_c_stream__")


def named_like(table: Any, names: Sequence[str]) -> Any:
    """A frame's 0, 1, 2, ... are names after all if the model knows its columns by them."""
    is_numbered = is_from("pandas", table) and not has_names(table)
    return (
        table.rename(columns=str) if is_numbered and set(names) <= set(map(str, table)) else table
    )


def to_field(name: str, cells: Any) -> tuple[Any, Any]:
    """A field and its column. Mixed or unusual cells go as texts, to be read as in a CSV file."""
    import pyarrow as pa

    with suppress(pa.ArrowException, TypeError, OverflowError):
        column = pa.array(cells, from_pandas=True)
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        # Objects that start with a date would all be cut to their days.
        is_cut = pa.types.is_date(kind) and cells.dtype == object
        is_text = isinstance(cells, np.ndarray) and cells.dtype.kind == "U"
        if not (is_cut or is_text or isinstance(kind, pa.BaseExtensionType)):
            return pa.field(name, column.type), column
    texts = pa.array([None if _is_missing(cell) else str(cell) for cell in cells], pa.string())
    return pa.field(name, texts.type, metadata={"descent:untyped": ""}), texts


def to_arrow(table: Any, names: Sequence[str] | None = None) -> Any:
    """Columns without names get `names`, or c1, c2, ..., as in a file without a header."""
    import pyarrow as pa

    if is_from("pandas", table):
        columns = [column for _, column in table.items()]
    elif type(table).__name__ == "Series":
        raise ValueError("expected a table, got a Series; for one row, pass frame.iloc[[0]]")
    elif has_names(table):
        return pa.RecordBatchReader.from_stream(table).read_all()
    else:
        columns = list(_as_matrix(table).T)
    if has_names(table):
        names = [str(name) for name in table.columns]
    elif names is None:
        names = [f"c{place + 1}" for place in range(len(columns))]
    elif len(names) != len(columns):
        raise ValueError(f"the table has {len(columns)} columns, but the model takes {len(names)}")
    pairs = [to_field(name, cells) for name, cells in zip(names, columns, strict=True)]
    return pa.table([column for _, column in pairs], schema=pa.schema(field for field, _ in pairs))


def few_rows(table: Any, names: Sequence[str]) -> list[dict[str, str]] | None:
    """The cells as texts, if the table is short and holds only plain numbers and strings."""
    is_array = isinstance(table, np.ndarray) and table.ndim == 2
    if not (is_array or is_from("pandas", table) or is_from("polars", table)):
        return None
    if not 0 < len(table) <= FEW_ROWS or (is_array and table.dtype.kind in "mM"):
        return None
    if is_from("polars", table):
        rows = table.rows()
    else:
        rows = (table if is_array else table.to_numpy(object)).tolist()
    names = [str(name) for name in list(table.columns)] if has_names(table) else names
    is_plain = all(isinstance(cell, str | int | float | None) for row in rows for cell in row)
    if not is_plain or len(set(names)) != table.shape[1]:
        return None
    return [dict(zip(names, map(_text_of, row), strict=True)) for row in rows]


def like(table: Any, numbers: np.ndarray, headings: list[str]) -> Any:
    """As a frame of the table's library, if it has one."""
    if is_from("pandas", table):
        return sys.modules["pandas"].DataFrame(numbers, index=table.index, columns=headings)
    if is_from("polars", table):
        return sys.modules["polars"].DataFrame(numbers, schema=headings, orient="row")
    return numbers


def _as_matrix(table: Any) -> np.ndarray:
    if isinstance(table, np.ma.MaskedArray):
        table = table.tolist()
    # A list of rows may mix numbers and strings, which NumPy would all turn into strings.
    matrix = np.asarray(table, dtype=object if isinstance(table, list) else None)
    if matrix.ndim != 2:
        raise ValueError(f"expected a table of rows and columns, got {matrix.ndim} dimensions")
    return matrix


def _is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _text_of(cell: str | float | None) -> str:
    return "" if cell is None or cell != cell else str(cell)
