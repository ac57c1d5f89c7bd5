"""Writes one sheet of an Excel workbook as CSV, which the trainer then reads as any other."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

# openpyxl's streaming reader tells of neither, so they are found in the sheet's XML.
MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v></v>|<v ?/>)?</c>')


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


def fill_merged(rows: Iterator[list[str]], xml: bytes) -> Iterator[list[str]]:
    """A cell that is merged over several rows belongs to each of them."""
    from openpyxl.utils import range_boundaries

    starts = defaultdict(list)
    for merged in MERGED.findall(xml):
        column, first, _, last = range_boundaries(merged.decode())
        starts[first].append((column - 1, last))
    carried: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(rows, 1):
        carried = {column: own for column, own in carried.items() if own[1] >= number}
        for column, (text, _) in carried.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        for column, last in starts.get(number, []):
            if column < len(cells):
                carried[column] = cells[column], last
        yield cells


def choose_sheet(book: Any, given: str | None, trained: str | None) -> str:
    names: list[str] = [sheet.title for sheet in book.worksheets]
    if given is not None and given not in names:
        raise WorkbookError(f"it has no sheet {given!r}; set data.sheet to one of {names}")
    if known := given or (trained if trained in names else None):
        return known
    shown = [name for name in names if book[name].sheet_state == "visible"]
    filled = [name for name in shown if any(rows_of(book[name]))] or names[:1]
    if len(filled) != 1:
        raise WorkbookError(f"{len(filled)} sheets have rows; set data.sheet to one of {filled}")
    return filled[0]


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise WorkbookError(f"it unpacks to over {limit >> 20} MiB; save the sheet as CSV")


def write_rows(rows: Iterator[list[str]], target: Path, limit: int) -> None:
    lines, width, size = [], 0, 0
    for cells in rows:
        lines.append((",".join(cells), len(cells)))
        width, size = max(width, len(cells)), size + len(lines[-1][0])
        check_size(size + width * len(lines), limit)
    with target.open("w", encoding="utf-8", newline="") as csv:
        csv.writelines(line + "," * (width - count if count else 0) + "\n" for line, count in lines)


def open_workbook(file: BinaryIO, limit: int) -> Any:
    try:
        import openpyxl
    except ImportError:
        raise WorkbookError("Excel workbooks need openpyxl; run `pip install openpyxl`") from None
    # zipfile unpacks no more of a part than its declared size.
    check_size(sum(part.file_size for part in zipfile.ZipFile(file).infolist()), limit)
    return openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)


def convert_sheet(source: Path, target: Path, request: dict[str, Any]) -> dict[str, str]:
    """Returns the sheet's name, and the first cell, if any, whose formula has no saved result."""
    with source.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            book = open_workbook(file, request["max_bytes"])
            name = choose_sheet(book, request["sheet"], request["trained_sheet"])
            xml = zipfile.ZipFile(file).read(book[name]._worksheet_path)
            write_rows(fill_merged(rows_of(book[name]), xml), target, request["max_bytes"])
        except WorkbookError:
            raise
        except Exception as error:
            # openpyxl has no error class of its own for a damaged workbook.
            message = f"it is damaged or no Excel workbook ({error}); save it again as xlsx or CSV"
            raise WorkbookError(message) from error
    formula = UNCALCULATED.search(xml)
    return {"sheet": name, "uncalculated": formula[1].decode() if formula else ""}
