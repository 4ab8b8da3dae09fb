"""A population as a table for spreadsheets: a row for each individual, a column for each gene."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...diagnostics import GeneticError, warn
from ...genetics.genes import Gene, GeneSet, Sex, Value
from ...genetics.palettes import from_code
from ...genetics.population import MOST_PARENTS, Individual, Population
from ...wording import is_slip, suggestion
from ..text.spreadsheet import Sheet, read_sheet, write_sheet
from ..text.tables import composed, folded
from .json_format import check_format
from .records import population_from_records

_VERSION = 1
_PARENTS = ("mother", "father", *(f"parent_{number}" for number in range(3, MOST_PARENTS + 1)))
_PERSONAL = ("id", "name", "sex", "age", "generation", "group", "absent", "format", *_PARENTS)
_REMARKS = ("notes", "note", "remarks", "comments", "comment")
_SEXES: dict[str, Sex] = {
    **dict.fromkeys(("female", "f", "woman"), "female"),
    **dict.fromkeys(("male", "m", "man"), "male"),
}
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "wahr", "vrai", "verdadero", "vero"), True),
    **dict.fromkeys(("false", "no", "n", "falsch", "faux", "falso"), False),
}
_ALLELE = re.compile(r"(.+?)\s*[(（]\s*(active|passive|gene)\s*[)）]", re.IGNORECASE)
_COLOUR = re.compile(r"rgb\((.*)\)", re.IGNORECASE)


def population_to_csv(population: Population) -> str:
    """Write the expressed values first, then the alleles, in cells that are empty where they add nothing."""
    individuals = list(population)
    names = population.layout.names
    parents = _PARENTS[: population.columns.parents.shape[1]]
    active = [name for name in names if any(one.active[name] != one.genes[name] for one in individuals)]
    passive = [name for name in names if any(one.passive[name] != one.active[name] for one in individuals)]
    rows: list[Sequence[str | float]] = [
        [
            *("id", "name", "sex", "age", "generation", "group", *parents, "absent"),
            *(f"{name} (gene)" if _is_ambiguous(name) else name for name in names),
            *(f"{name} (active)" for name in active),
            *(f"{name} (passive)" for name in passive),
            "format",
        ]
    ]
    rows += [
        [
            *(one.id, one.name, one.sex, _written(one.age), one.generation, one.group),
            *(*one.parents, *[""] * (len(parents) - len(one.parents)), "true" if one.absent else ""),
            *(_written(one.genes[name]) for name in names),
            *(_written(one.active[name], unless=one.genes[name]) for name in active),
            *(_written(one.passive[name], unless=one.active[name]) for name in passive),
            _VERSION,
        ]
        for one in individuals
    ]
    text = write_sheet(rows)
    if "\0" in text:
        cell = next(cell for row in rows for cell in row if "\0" in str(cell))
        raise GeneticError(
            f"{cell!r} has a null character (NUL), which CSV cannot hold. Remove it, or write a .json file."
        )
    return text


def population_from_csv(text: str, genes: GeneSet | None) -> Population:
    sheet = read_sheet(text, ("sex", "gender"))
    columns = [_column(name) for name in sheet.header]
    for (_, name), count in Counter(columns).items():
        if count > 1:
            raise GeneticError(f"There are two columns '{name}'. Remove or rename one.")
    if genes is None:
        _warn_of_mistyped_columns(columns)
    known = {folded(gene.name): gene for gene in genes or ()}
    by_column = [genes[name] if genes and name in genes else known.get(folded(name)) for _, name in columns]
    rows = []
    for line, cells in sheet.rows:
        row: dict[str, dict[str, Any]] = {"personal": {}, "gene": {}, "active": {}, "passive": {}}
        try:
            for (part, name), gene, cell in zip(columns, by_column, cells, strict=True):
                if cell:
                    row[part][name] = cell if part == "personal" else _value(sheet, name, gene, cell)
            rows.append(_individual(sheet, row, line))
        except GeneticError as error:
            raise GeneticError(f"Line {line}: {error}") from error
    order = [name for kind in ("gene", "active", "passive") for part, name in columns if part == kind]
    return population_from_records(rows, genes, order)


def _warn_of_mistyped_columns(columns: Sequence[tuple[str, str]]) -> None:
    """With no species to check them against, a mistyped header would become a new gene."""
    shown = {name for part, name in columns if part in ("gene", "active")}
    missing = [word for word in _PERSONAL if ("personal", word) not in columns]
    for part, name in columns:
        if part == "passive" and name not in shown:
            warn(f"'{name} (passive)' has no column '{name}', so it is a new gene. Check its spelling.")
        for word in missing if part == "gene" else ():
            if is_slip(name, word) and not _is_ambiguous(name):
                warn(f"The column '{name}' is taken for a gene. If it means '{word}', rename it.")


def _is_ambiguous(name: str) -> bool:
    return _column(name) != ("gene", name)


def _column(header: str) -> tuple[str, str]:
    """Return what a column holds (personal, gene, active or passive), and its name."""
    if match := _ALLELE.fullmatch(header):
        return match[2].lower(), match[1]
    word = "sex" if folded(header) == "gender" else folded(header)
    return ("personal", word) if word in _PERSONAL + _REMARKS else ("gene", header)


def _written(value: Value, unless: Value | None = None) -> str | float:
    if value == unless:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple):
        return f"rgb({' '.join(f'{channel:.6f}'.rstrip('0').rstrip('.') for channel in value)})"
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _value(sheet: Sheet, name: str, gene: Gene | None, cell: str) -> Any:
    kind = gene.kind if gene else None
    if kind in ("real", None) and (number := sheet.number(cell)) is not None:
        return number
    if kind == "boolean" and cell in ("0", "1"):
        return cell == "1"
    if kind in ("boolean", None) and cell.casefold() in _TRUTHS:
        return _TRUTHS[cell.casefold()]
    if kind in ("colour", None):
        if match := _COLOUR.fullmatch(cell):
            channels = re.split(r"[,;]?\s+|;", match[1].strip())
            return [sheet.number(part) for part in (match[1].split(",") if len(channels) == 1 else channels)]
        if (kind or cell.startswith("#")) and (colour := from_code(cell)):
            return colour
    if kind in ("choice", None):
        return cell
    wanted = {"real": "a number", "boolean": "true or false", "colour": "#c68642 or rgb(0.5 0.2 0.1)"}[kind]
    raise GeneticError(f"'{name}' is '{cell[:40]}'. Give {wanted}, or leave the cell empty.")


def _individual(sheet: Sheet, row: dict[str, dict[str, Any]], line: int) -> Individual:
    personal = row["personal"]

    def number(column: str, default: float) -> float:
        found = sheet.number(personal[column]) if column in personal else default
        if found is None or (column != "age" and found % 1):
            raise GeneticError(f"'{column}' is '{personal[column][:40]}'. Give a number, or leave it empty.")
        return found

    sex, absent = folded(personal.get("sex", "")), personal.get("absent", "false")
    if not sex:
        raise GeneticError("The sex is missing. Give female or male, or remove the row if it is nobody's.")
    if sex not in _SEXES:
        raise GeneticError(f"The sex is '{personal['sex'][:40]}'. {suggestion(sex, ('female', 'male'))}")
    check_format(int(number("format", _VERSION)), _VERSION)
    if absent.casefold() not in (*_TRUTHS, "0", "1"):
        raise GeneticError(f"'absent' is '{absent[:40]}'. Give true or false, or leave it empty.")
    name = composed(personal.get("name") or personal.get("id") or f"Line {line}")
    parents = tuple(personal[column] for column in _PARENTS if column in personal)
    return Individual(
        id=personal.get("id", name),
        name=name,
        sex=_SEXES[sex],
        age=number("age", 30.0),
        generation=int(number("generation", bool(parents))),
        parents=parents,
        group=personal.get("group", ""),
        genes=row["gene"],
        active=row["active"],
        passive=row["passive"],
        absent=_TRUTHS.get(absent.casefold(), absent == "1"),
    )
