"""Reading a table out of CSV text, as spreadsheets of any country save it."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ...diagnostics import GeneticError, warn
from .tables import folded

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_FORMULA = tuple("=+-@\t\r'")
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?)\s*(%?)", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]
    rows: tuple[tuple[int, tuple[str, ...]], ...]
    """Each row's line number, and its cell for each column."""
    decimal_marks: frozenset[str]
    """The decimal marks that the sheet's unambiguous numbers use."""

    def number(self, cell: str) -> float | None:
        """Return the cell's number, or None if it holds none."""
        match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("\u2212", "-"))
        if not match:
            return None
        ambiguous = _THOUSANDS.fullmatch(match[1])
        if ambiguous and self.decimal_marks != {ambiguous[1]} and (ambiguous[1] == "," or self.decimal_marks):
            raise GeneticError(f"'{cell}' may have decimals or thousands. Write it without a thousands mark.")
        return float(match[1].replace(",", ".")) / (100 if match[2] else 1)


def read_sheet(text: str, required: Collection[str]) -> Sheet:
    """The header is the first row with one of the `required` columns; titles above it are passed over."""
    lines = text.split("\n")
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in sorted(_DELIMITERS, key=lambda mark: -line.count(mark)):
            cells = [folded(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if len(cells) > 1 and any(cell in required for cell in cells):
                for number, title in enumerate(lines[:start], 1):
                    if len(cells) > 2 and 2 * sum(map(bool, title.split(delimiter))) > len(cells) + 1:
                        warn(f"Line {number} is above the header, and was skipped. If it is data, move it.")
                return _sheet("\n".join(lines[start:]), delimiter, start)
    raise GeneticError(
        f"No row is a header with the column '{next(iter(required))}'. Add one above the data."
    )


def write_sheet(rows: Iterable[Sequence[str | float]]) -> str:
    """Text that a spreadsheet would run as a formula is marked as text with an apostrophe."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell for cell in row]
        for row in rows
    )
    return output.getvalue()


def _sheet(text: str, delimiter: str, skipped: int) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        rows = [(reader.line_num + skipped, [_cell(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise GeneticError(
            f"Line {reader.line_num + skipped} is not CSV: {error}. Check its quotes."
        ) from error
    header = rows[0][1]
    named = [number for number, name in enumerate(header) if name]
    body = []
    for line, cells in rows[1:]:
        filled = [number for number, cell in enumerate(cells) if cell]
        is_comment = len(filled) == 1 and cells[filled[0]].startswith(("#", "```"))
        if not filled or is_comment or cells == header:
            continue
        if stray := sorted(set(filled).difference(named)):
            raise GeneticError(
                f"Line {line} has '{cells[stray[0]][:40]}' in column {stray[0] + 1}, which has no header. "
                f"Name that column, or put quotes around cells that contain {delimiter!r}."
            )
        if any("\n" in cell and cell.count(delimiter) >= len(header) - 1 for cell in cells):
            warn(f"A cell that ends on line {line} seems to hold whole rows. Look for a stray quote.")
        cells += [""] * (len(header) - len(cells))
        body.append((line, tuple(cells[number] for number in named)))
    numbers = [cell for _, cells in body for cell in cells if _NUMBER.fullmatch(cell)]
    sure = "".join(cell for cell in numbers if not _THOUSANDS.fullmatch(cell))
    marks = frozenset(mark for mark in ".," if mark in sure)
    return Sheet(tuple(header[number] for number in named), tuple(body), marks)


def _cell(cell: str) -> str:
    cell = cell.replace("\xa0", " ").strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell
