"""Writes one sheet of an Excel workbook as CSV, which the trainer then reads as any other."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO


class WorkbookError(Exception):
    """Its message tells the user what is wrong, and how to go on."""


def cell_text(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, str):
        return '"' + cell.replace('"', '""') + '"'
    return "" if cell is None else str(cell)


def rows_of(sheet: Any) -> Iterator[list[str]]:
    """Each row up to its last filled cell. The size that a sheet declares is often wrong."""
    sheet.reset_dimensions()
    for cells in sheet.iter_rows(values_only=True):
        texts = list(map(cell_text, cells))
        while texts and texts[-1] in ("", '""'):
            texts.pop()
        yield texts


def choose_sheet(book: Any, given: str | None, trained: str | None) -> str:
    names: list[str] = [sheet.title for sheet in book.worksheets]
    if given is not None and given not in names:
        raise WorkbookError(f"it has no sheet {given!r}; set data.sheet to one of {names}")
    if known := given or (trained if trained in names else None):
        return known
    filled = [name for name in names if any(rows_of(book[name]))] or names[:1]
    if len(filled) != 1:
        raise WorkbookError(f"{len(filled)} sheets have rows; set data.sheet to one of {filled}")
    return filled[0]


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise WorkbookError(f"it unpacks to over {limit >> 20} MiB; save the sheet as CSV")


def write_sheet(sheet: Any, target: bytes, limit: int) -> None:
    lines, width, size = [], 0, 0
    for cells in rows_of(sheet):
        lines.append((",".join(cells), len(cells)))
        width, size = max(width, len(cells)), size + len(lines[-1][0])
        check_size(size + width * len(lines), limit)
    with open(target, "w", encoding="utf-8", newline="") as csv:
        csv.writelines(line + "," * (width - count if count else 0) + "\n" for line, count in lines)


def open_workbook(file: BinaryIO, limit: int) -> Any:
    try:
        import openpyxl
    except ImportError:
        raise WorkbookError("Excel workbooks need openpyxl; run `pip install openpyxl`") from None
    # zipfile unpacks no more of a part than its declared size.
    check_size(sum(part.file_size for part in zipfile.ZipFile(file).infolist()), limit)
    return openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)


def convert_sheet(source: bytes, target: bytes, request: dict[str, Any]) -> str:
    """Returns the name of the sheet. A formula gives the result that was saved with it."""
    with open(source, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            book = open_workbook(file, request["max_bytes"])
            name = choose_sheet(book, request["sheet"], request["trained_sheet"])
            write_sheet(book[name], target, request["max_bytes"])
        except WorkbookError:
            raise
        except Exception as error:
            # openpyxl has no error class of its own for a damaged workbook.
            message = f"it is damaged or no Excel workbook ({error}); save it again as xlsx or CSV"
            raise WorkbookError(message) from error
    return name
