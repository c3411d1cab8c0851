"""Tables: read as people save them (from Excel, R, MATLAB or an editor), and written safely."""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from multiorder.errors import InputError

MAX_BYTES = 20 * 2**20
SEPARATORS = ",;\t| "

type Row = tuple[int, dict[str, str]]
"""A line's number, and its cells by column."""


def plain(text: str) -> str:
    """A name without its case, spacing, punctuation or leading zeros: ``Water Wave`` is ``waterwave``."""
    text = unicodedata.normalize("NFKC", text)  # A Mac spells the accents in its files' names apart.
    if not math.isnan(value := number(text)):
        return f"{value:.15g}"
    # A decimal point, a minus sign and the gap between two numbers do count, as in dots_0.05_-45.
    words = re.findall(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?|[^\W\d_]+", text.casefold())
    return re.sub(r"(?<!\d) | (?![-\d])", "", " ".join(re.sub(r"^(-?)0+(?=\d)", r"\1", word) for word in words))


def number(text: str) -> float:
    """A finite number, with a decimal point or comma; NaN for anything else."""
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def listing(items: Iterable[str], most: int = 8) -> str:
    """Some of ``items``, and how many more there are."""
    items = list(items)
    return "; ".join(items[:most]) + (f"; and {len(items) - most} more" if len(items) > most else "")


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell for cell in row]
            for row in rows
        )


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows below the first line that names all of ``columns``. Other columns are kept too."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB, which no table of probes needs")
    if path.suffix.lower() != ".xlsx":
        table = next(filter(None, (_table(path, lines, columns) for lines in _readings(path))), None)
    else:
        sheets = {name: found for name, lines in _sheets(path).items() if (found := _table(path, lines, columns))}
        if len(sheets) > 1:
            raise InputError(
                f"{path} has these columns on several sheets ({listing(sheets)}); save the one that you mean alone"
            )
        table = next(iter(sheets.values()), None)
    if not table:
        raise InputError(
            f"{path} has no rows under a header with the columns {', '.join(columns)}. Save it as UTF-8 CSV or .xlsx"
        )
    return table


def _table(path: Path, lines: list[list[str]], columns: Sequence[str]) -> list[Row]:
    names = {plain(column): column for column in columns}
    for index, cells in enumerate(lines[:100]):
        header = [names.get(plain(cell), plain(cell)) for cell in cells]
        if set(columns) <= set(header):
            if repeated := [column for column in columns if header.count(column) > 1]:
                raise InputError(f"{path} has more than one column named {repeated[0]}")
            return _rows(path, header, lines, index + 1)
    return []


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    import pandas as pd

    try:
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, keep_default_na=False, nrows=10**5)
    except (ValueError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a readable workbook") from error
    return {name: sheet.to_numpy().tolist() for name, sheet in sheets.items()}


def _readings(path: Path) -> Iterator[list[list[str]]]:
    """The ways in which a text file might divide into cells."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(
            f'{path} is not UTF-8 text; it may be UTF-16, Excel\'s "Unicode text". Save it as UTF-8 CSV or .xlsx'
        )
    for separator in SEPARATORS:
        try:
            yield list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue


def _rows(path: Path, header: list[str], lines: list[list[str]], start: int) -> list[Row]:
    body = [(n, [cell.strip() for cell in cells]) for n, cells in enumerate(lines[start:], start + 1)]
    body = [
        (n, cells)
        for n, cells in body
        if any(cells) and not cells[0].startswith(("#", "%")) and cells != lines[start - 1]
    ]
    # R's write.table gives its row numbers no heading.
    if all(len(cells) == len(header) + 1 and cells[0] == str(i + 1) for i, (_, cells) in enumerate(body)):
        header = ["", *header]
    # NumPy's savetxt and MATLAB put a comment sign before the header.
    if lines[start - 1][0] in ("#", "%") and all(len(cells) < len(header) for _, cells in body):
        header = header[1:]
    if long := [f"line {n}" for n, cells in body if any(cells[len(header) :])]:
        raise InputError(f"{path} has more cells than its header names, perhaps from decimal commas: {listing(long)}")
    return [(n, dict(zip(header, cells + [""] * len(header), strict=False))) for n, cells in body]
