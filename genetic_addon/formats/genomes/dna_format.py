"""The DNA files of the feature inheritance thesis: `"nose_width" = { active_item=0.3 passive_item=1 }`.

Such a file is one individual. A population is a run of them, each begun by a comment that says who
it is, so that any one can be cut out and given to a reader that knows only the thesis's format.
"""

from __future__ import annotations

import json
import re
from typing import Any

from ...diagnostics import GeneticError, warn
from ...genetics.genes import SEXES, GeneSet, Value
from ...genetics.population import Individual, Population
from ..text.tables import Table, check_version, composed
from .json_format import check_format, from_json
from .records import population_from_records

_VERSION = 1
_HEADER_KEYS = ("format", "id", "name", "sex", "age", "generation", "parents", "group", "absent")
_EXAMPLE = '"nose" = { active_item=0.5 passive_item=0 }'
_TEXT = r'"(?:[^"\\\n]|\\.)*"'
_ITEM = re.compile(
    rf"\s*(active|passive)_item\s*=\s*({_TEXT}|\{{[^{{}}]*\}}|[^\s{{}}=;]*[^\s{{}}=;,])[,;]?", re.I
)
_TOKEN = re.compile(
    rf"""\s*(?:\#[ \t]*(?i:individual)[ \t:]*(?P<who>\{{.*)
    |(?:\#|//)[ \t]*(?P<almost>(?i:individual)\b)?.*
    |(?P<name>{_TEXT}|[^\s={{}}"]+)\s*=\s*\{{
    |s(?=\s)  # The thesis's own example has this stray letter.
    |(?P<end>\Z))""",
    re.VERBOSE,
)
_CURLY = re.compile(rf'{_TEXT}|[“„]([^"“”„\n]*)[“”]')
_CLOSE = re.compile(r"\s*\}[,;]?")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?", re.I | re.ASCII)


def population_to_dna(population: Population) -> str:
    lines = []
    for one in population:
        who = {"format": _VERSION, **{key: getattr(one, key) for key in _HEADER_KEYS[1:]}}
        lines.append(f"# individual {json.dumps(who, ensure_ascii=False)}")
        for name in one.active:
            active, passive = _written(one.active[name]), _written(one.passive[name])
            lines.append(f"{_written(name)} = {{ active_item={active} passive_item={passive} }}")
        lines.append("")
    return "\n".join(lines)


def population_from_dna(text: str, genes: GeneSet | None, name: str) -> Population:
    """Parse DNA text. Without an `# individual` line it is one man called `name`, as in the thesis."""
    # Text copied out of the thesis has its keywords hyphenated across lines.
    text = re.sub(r"\b(act|pass)-\n[ \t]*(ive_item\s*=\s*\S+)", r"\1\2\n", text)
    if "“" in text:
        text = _CURLY.sub(lambda found: found[0] if found[1] is None else f'"{found[1]}"', text)
    records: list[Individual] = []
    position = 0
    while True:
        token = _TOKEN.match(text, position)
        try:
            if token is None:
                raise _unexpected(text, position, f"a gene such as {_EXAMPLE}")
            if token["end"] is not None:
                break
            if token["almost"]:
                warn(
                    f'"{token[0].strip()[:40]}" is only a remark. '
                    'To begin someone, write: # individual {"name": "Ann"}'
                )
            if token["who"]:
                records.append(_individual(from_json(token["who"]), f"{name} {len(records) + 1}"))
            elif token["name"] and not records:
                records.append(Individual(composed(name), composed(name), "male"))
            position = _read_gene(text, token, records[-1]) if token["name"] else token.end()
        except GeneticError as error:
            start = len(text) - len(text[position:].lstrip())
            raise GeneticError(f"Line {text.count(chr(10), 0, start) + 1}: {error}") from error
    if not records:
        raise GeneticError("It holds no genes. Give a DNA file.")
    return population_from_records(records, genes)


def _individual(data: Any, name: str) -> Individual:
    check_version(data, _VERSION, "the individual")
    table = Table(data, "the individual", _HEADER_KEYS)
    check_format(table.integer("format", _VERSION), _VERSION)
    name = composed(table.text("name", table.text("id", name)))
    parents = table.texts("parents", ())
    return Individual(
        id=table.text("id", name),
        name=name,
        sex=table.word("sex", "male", SEXES),
        age=table.number("age", 30.0),
        generation=table.integer("generation", int(bool(parents))),
        parents=parents,
        group=table.text("group", ""),
        absent=table.boolean("absent", False),
    )


def _read_gene(text: str, token: re.Match[str], record: Individual) -> int:
    """Adds the gene's alleles to the record, and returns where it ends."""
    name = from_json(token["name"]) if token["name"].startswith('"') else token["name"]
    if name in record.active:
        raise GeneticError(f"'{name}' is given twice. Begin each individual with a line: # individual {{}}")
    position = token.end()
    items: dict[str, Any] = {}
    while (item := _ITEM.match(text, position)) and item[1].lower() not in items:
        items[item[1].lower()], position = _value(item[2]), item.end()
    close = _CLOSE.match(text, position)
    if not close or "active" not in items:
        raise _unexpected(text, position, f"active_item=, passive_item= and }} for '{name}'")
    record.active[name], record.passive[name] = items["active"], items.get("passive", items["active"])
    return close.end()


def _value(written: str) -> Any:
    if written.startswith('"'):
        return from_json(written)
    if written.startswith("{"):
        return [_value(channel) for channel in re.findall(r"[^\s{;]*[^\s{;,]", written[1:-1])]
    if _NUMBER.fullmatch(written):
        return float(written.replace(",", "."))
    return {"yes": True, "true": True, "no": False, "false": False}.get(written.lower(), written)


def _written(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, tuple):
        return f"{{ {' '.join(map(_written, value))} }}"
    return next(
        text for places in range(3, 18) if float(text := f"{value:.{places}f}") == value or places == 17
    )


def _unexpected(text: str, position: int, wanted: str) -> GeneticError:
    word = text[position:].strip().partition("\n")[0][:30]
    found = f"found {word!r}" if word else "the file ends"
    return GeneticError(f"Expected {wanted}, but {found}. Correct it.")
