"""A gene's definition as plain data, the same in recipes and in genome files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any, get_args

from ...diagnostics import GeneticError
from ...genetics.genes import SEXES, Chromosome, Gene, GeneSet, Kind, Option, Value
from ..text.tables import Table, as_colour, folded

GENE_KEYS = tuple(field.name for field in fields(Gene) if field.name != "name")
_OPTION_KEYS = tuple(field.name for field in fields(Option))


def gene_to_data(gene: Gene) -> dict[str, Any]:
    """Return the gene's table, without default values and without its name, which is the table's key."""
    usual = Gene(gene.name, "")
    data = {key: plain(getattr(gene, key)) for key in GENE_KEYS if getattr(gene, key) != getattr(usual, key)}
    data["default"] = plain(gene.default)
    if gene.factors:
        data["factors"] = dict(gene.factors)
    if gene.options:
        data["options"] = [
            {key: plain(value) for key, value in asdict(option).items() if value not in ((), None, "")}
            for option in gene.options
        ]
    return data


def gene_from_data(name: str, data: Any, base: Gene | None = None) -> Gene:
    """Return `base` with the fields that the table gives, or a new gene if there is no base."""
    table = Table(data, f"[genes.{name}]", GENE_KEYS)
    if base is None:
        kind = "choice" if "options" in table else "colour" if "palette" in table else "real"
        base = Gene(name, first_word(name), table.word("kind", kind, get_args(Kind)))
    kind = table.word("kind", base.kind, get_args(Kind))
    labels = table.texts("labels", base.labels)
    if len(labels) != 2:
        raise table.wrong("labels", 'two texts, such as ["narrow", "wide"]')
    options = _options(table, base) if "options" in table else base.options
    kept = kind == base.kind and (kind != "choice" or base.default in [option.name for option in options])
    gene = replace(
        base,
        name=name,
        feature=table.text("feature", base.feature),
        kind=kind,
        chromosome=table.word("chromosome", base.chromosome, get_args(Chromosome)),
        default=value_from_data(kind, table.raw("default", base.default if kept else 0.0)),
        range=table.pair("range", base.range),
        child_range=table.pair("child_range", base.child_range),
        labels=(labels[0], labels[1]),
        spread=table.number("spread", base.spread),
        blends=table.boolean("blends", base.blends),
        inherited=table.boolean("inherited", base.inherited),
        palette=_palette(table) if "palette" in table else base.palette,
        options=options,
        exclusive=table.text("exclusive", base.exclusive),
        build=table.number("build", base.build),
        factors=_factors(table.table("factors")) if "factors" in table else base.factors,
        darkens_with=table.text("darkens_with", base.darkens_with),
        stepped=table.boolean("stepped", base.stepped),
    )
    return GeneSet([gene])[name]


def first_word(name: str) -> str:
    """Return the word that names a gene's feature if nothing else does, as in the thesis.

    Numbered shape keys, such as `Blend 0` and `Blend 1`, have nothing in common, and each is one word.
    """
    return re.split(r"_|[\s-]++(?!\d+$)", name)[0] or name


def value_from_data(kind: str, value: Any) -> Value:
    """Colours may be codes or lists. Anything wrong is left for the gene to refuse."""
    return (as_colour(value) or value) if kind == "colour" else value


def plain(value: Any) -> Any:
    """Replace tuples by lists and mappings by dicts, as JSON and TOML have them."""
    if isinstance(value, float):  # Most values are, and the test for a mapping is slow.
        return value
    if isinstance(value, Mapping):
        return {key: plain(member) for key, member in value.items()}
    return [plain(member) for member in value] if isinstance(value, tuple | list) else value


def _factors(table: Table) -> tuple[tuple[str, float], ...]:
    return tuple((name, table.number(name, 0.0)) for name, _ in table.items())


def _palette(table: Table) -> Any:
    palette = tuple(as_colour(colour) for colour in table.entries("palette"))
    if None in palette:
        raise table.wrong("palette", 'a list of colours, such as ["#3b2219", "#f1c27d"]')
    return palette


def _options(table: Table, base: Gene) -> tuple[Option, ...]:
    """Read a list of names or tables. An option that `base` has keeps whatever is not given."""
    options = []
    for entry in table.entries("options"):
        given = {"name": entry} if isinstance(entry, str) else entry
        own = Table(given, f"an option of {table.where}", _OPTION_KEYS)
        own.require("name")
        name = own.text("name", "")
        was = next((option for option in base.options if option.name == name), Option(name))
        sexes: Any = tuple(folded(sex) for sex in own.texts("sexes", was.sexes))
        if not set(sexes) <= set(SEXES):
            raise GeneticError(
                f"The option '{name}' of {table.where} has an unknown sex. Give female or male."
            )
        weight, ages = own.number("weight", was.weight), own.pair("ages", was.ages)
        groups, reason = own.texts("groups", was.groups), own.text("adults_only", was.adults_only)
        options.append(Option(name, weight, sexes, ages, groups, reason, own.number("share", was.share)))
    return tuple(options)
