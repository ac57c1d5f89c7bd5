"""Hands the tables of pandas, Polars, PyArrow and NumPy over as Arrow's."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

# Below this, converting to Arrow takes longer than predicting.
FEW_ROWS = 16


def is_from(library: str, table: object) -> bool:
    return library in sys.modules and isinstance(table, sys.modules[library].DataFrame)


def is_dict_rows(table: object) -> bool:
    return isinstance(table, list) and len(table) > 0 and isinstance(table[0], Mapping)


def unpacked(table: Any) -> Any:
    """A sparse matrix as a dense one, a masked array with missing cells, and a dict as one row."""
    if hasattr(table, "toarray"):
        return table.toarray()
    if isinstance(table, np.ma.MaskedArray):
        kind = float if table.dtype.kind in "fiub" else object
        return table.astype(kind).filled(np.nan) if table.mask.any() else table.data
    return [table] if isinstance(table, Mapping) else table


def has_names(table: Any) -> bool:
    if is_from("pandas", table):
        return any(name != place for place, name in enumerate(table.columns))
    return hasattr(table, "__arrow_c_stream__") or is_dict_rows(table)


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

    if is_dict_rows(table):
        keys = list(dict.fromkeys(key for row in table for key in row))
        return _table_of(
            [str(key) for key in keys], [_objects([row.get(key) for row in table]) for key in keys]
        )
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
    return _table_of(names, columns)


def with_column(table: Any, name: str, cells: Any, argument: str) -> Any:
    """Appends a column to an Arrow table, under a name that the table does not have yet."""
    if cells.shape != (table.num_rows,):
        raise ValueError(f"{argument} needs one value for each of the {table.num_rows} rows of X")
    while name in table.column_names:
        name += "_"
    return table.append_column(*to_field(name, cells))


def with_targets(table: Any, names: list[str], columns: list[np.ndarray], argument: str) -> Any:
    """Puts the targets into an Arrow table, in place of any columns of their names."""
    if len(columns) != len(names):
        raise ValueError(f"{argument} needs a column for each of the targets {names}")
    table = table.drop_columns([name for name in names if name in table.column_names])
    for name, column in zip(names, columns, strict=True):
        table = with_column(table, name, column, argument)
    return table


def in_order_of(y: Any, targets: list[str]) -> Any:
    """A frame that has the targets' names, with its columns in their order."""
    # `with_column` has added underscores to the name of a target that an input has too.
    own = {str(name).rstrip("_"): name for name in getattr(y, "columns", [])}
    wanted = [name.rstrip("_") for name in targets]
    return y[[own[name] for name in wanted]] if sorted(own) == sorted(wanted) else y


def warn_of_other_order(table: Any, cells: Any, argument: str) -> None:
    """Rows are matched by their place, as in scikit-learn, though pandas would match the index."""
    if is_from("pandas", table) and isinstance(
        getattr(cells, "index", None), sys.modules["pandas"].Index
    ):
        own, other = table.index, cells.index
        if len(own) == len(other) and not own.equals(other) and other.isin(own).all():
            message = (
                f"the index of {argument} has the labels of X's in another order, and rows are "
                f"matched by their place; to match them by index, pass {argument}.loc[X.index]"
            )
            warnings.warn(message, stacklevel=4)


def _objects(cells: list[Any]) -> np.ndarray:
    return np.fromiter(cells, object, len(cells))


def _table_of(names: Sequence[str], columns: list[Any]) -> Any:
    import pyarrow as pa

    pairs = [to_field(name, cells) for name, cells in zip(names, columns, strict=True)]
    return pa.table([column for _, column in pairs], schema=pa.schema(field for field, _ in pairs))


def few_rows(table: Any, names: Sequence[str]) -> list[dict[str, object]] | None:
    """The rows as dicts, if the table is short and holds only plain numbers and strings."""
    if is_dict_rows(table) and len(table) <= FEW_ROWS:
        keys = list(dict.fromkeys(key for row in table for key in row))
        return _plain_rows(
            [str(key) for key in keys], [[row.get(key) for key in keys] for row in table]
        )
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
    return _plain_rows(names, rows) if len(set(names)) == table.shape[1] else None


def _plain_rows(names: Sequence[str], rows: list[Any]) -> list[dict[str, object]] | None:
    is_plain = all(isinstance(cell, str | int | float | None) for row in rows for cell in row)
    return [dict(zip(names, row, strict=True)) for row in rows] if is_plain else None


def like(table: Any, numbers: np.ndarray, headings: list[str]) -> Any:
    """As a frame of the table's library, if it has one."""
    if is_from("pandas", table):
        return sys.modules["pandas"].DataFrame(numbers, index=table.index, columns=headings)
    if is_from("polars", table):
        return sys.modules["polars"].DataFrame(numbers, schema=headings, orient="row")
    return numbers


def _as_matrix(table: Any) -> np.ndarray:
    # A list of rows may mix numbers and strings, which NumPy would all turn into strings.
    matrix = np.asarray(table, dtype=object if isinstance(table, list) else None)
    if matrix.ndim != 2:
        raise ValueError(f"expected a table of rows and columns, got {matrix.ndim} dimensions")
    return matrix


def _is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)
