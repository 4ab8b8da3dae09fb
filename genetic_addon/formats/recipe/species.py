"""A species as plain data: the `species`, `genes` and `bindings` tables of a recipe."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from itertools import pairwise
from typing import Any, TypeAlias, assert_never

from ...body.bindings import (
    BINDING_KINDS,
    Binding,
    BoneBinding,
    Curve,
    InputBinding,
    KeyBinding,
    MixBinding,
    PartBinding,
    TintBinding,
)
from ...body.species import Species
from ...diagnostics import GeneticError
from ...genetics.genes import Colour, GeneSet
from ...wording import suggestion
from ..genomes.gene_definitions import GENE_KEYS, gene_from_data, gene_to_data, plain
from ..text.tables import Table, are_numbers

SPECIES_TABLES = ("species", "genes", "bindings")
SPECIES_KEYS = ("name", "character", "automatic", "without", "unworn")
Shown: TypeAlias = Callable[[str, str], Colour]
"""Gives the colour that a material shows, as a whole or in one of its regions."""


def species_to_data(species: Species) -> dict[str, Any]:
    """Return the whole species, so that it reads back the same whatever automatic mapping would find."""
    return {
        "species": {"name": species.name, "automatic": False, "unworn": list(species.unworn)},
        "genes": {gene.name: gene_to_data(gene) for gene in species.genes},
        "bindings": [binding_to_data(binding) for binding in species.bindings],
    }


def binding_to_data(binding: Binding) -> dict[str, Any]:
    values = {field: getattr(binding, field.name) for field in fields(binding)}
    given = {field.name: plain(value) for field, value in values.items() if value != field.default}
    return {"kind": binding.kind} | given


def species_from_data(
    data: Mapping[str, Any], base: Callable[[], Species], shown: Shown | None = None
) -> Species:
    """Return the base species with the tables laid over it, or with `automatic = false` the tables alone.

    Bindings that are listed for a gene replace those that it had. `shown` gives a material's own colour,
    for tints that name no reference.
    """
    table = Table(data.get("species", {}), "[species]", SPECIES_KEYS)
    start = base() if table.boolean("automatic", True) else Species(GeneSet([]), ())
    genes = {gene.name: gene for gene in start.genes}
    entries = Table(data, "the recipe").entries("bindings")
    given = [_binding(entry, f"binding {number}", shown) for number, entry in enumerate(entries, 1)]
    rebound = {binding.gene for binding in given}
    for name, entry in Table(data.get("genes", {}), "[genes]").items():
        own = Table(entry, f"[genes.{name}]", GENE_KEYS)
        declared = name in rebound or any(key in own for key in ("feature", "kind", "chromosome"))
        if name not in genes and start.genes and not declared:
            raise GeneticError(
                f"[genes.{name}] names no gene of this species. {suggestion(name, genes)} "
                "To add a gene, give it a feature or a binding."
            )
        genes[name] = gene_from_data(name, entry, genes.get(name))
    dropped = {
        gene.name for name in table.texts("without", ()) for gene in GeneSet(genes.values()).named(name)
    }
    bindings = [*(binding for binding in start.bindings if binding.gene not in rebound), *given]
    return Species(
        GeneSet((genes[name] for name in genes if name not in dropped), table.text("name", start.name)),
        tuple(binding for binding in bindings if binding.gene not in dropped),
        table.texts("unworn", start.unworn),
    )


def _binding(data: Any, where: str, shown: Shown | None) -> Binding:
    head = Table({key.lower(): value for key, value in Table(data, where).items()}, where)
    head.require("kind")
    kind = BINDING_KINDS[head.word("kind", None, BINDING_KINDS)]
    table = Table(data, where, ("kind", *(field.name for field in fields(kind))))
    optional = {"reference"} if shown else set()
    table.require(
        *(field.name for field in fields(kind) if field.default is MISSING and field.name not in optional)
    )
    gene, material = table.text("gene", ""), table.text("material", "")
    bodies, sex = table.texts("bodies", ()), table.word("sex", "", ("female", "male"))
    if issubclass(kind, KeyBinding):
        return KeyBinding(gene, table.texts("keys", ()), _curve(table, KeyBinding.curve), sex, bodies)
    if issubclass(kind, BoneBinding):
        axis = table.word("axis", "length", ("length", "girth", "size"))
        curve = _curve(table, BoneBinding.curve)
        if min(factor for _, factor in curve) <= 0:
            raise table.wrong("curve", "factors above 0, such as [[-1, 0.9], [1, 1.1]]")
        return BoneBinding(gene, table.texts("bones", ()), axis, curve, bodies)
    if issubclass(kind, TintBinding):
        return _tint(table, gene, material, shown)
    if issubclass(kind, MixBinding):
        gain = table.entries("gain") or MixBinding.gain
        if not are_numbers(gain, 3):
            raise table.wrong("gain", "three numbers, such as [1, 1, 1]")
        own_sex = table.word("own_sex", "", ("female", "male"))
        return MixBinding(gene, material, table.text("other", ""), (gain[0], gain[1], gain[2]), sex, own_sex)
    if issubclass(kind, InputBinding):
        return InputBinding(
            gene, material, table.text("input", ""), table.text("node", ""), _curve(table, ())
        )
    if issubclass(kind, PartBinding):
        return PartBinding(gene, table.texts("parts", ()), table.text("option", ""), table.texts("masks", ()))
    assert_never(kind)


def _tint(table: Table, gene: str, material: str, shown: Shown | None) -> TintBinding:
    region, mode = table.text("region", ""), table.word("mode", "recolour", ("multiply", "recolour", "paint"))
    if mode == "paint" and not region:
        raise table.wrong("mode", "'multiply' or 'recolour', unless a region to paint is named")
    own = shown(material, region) if shown and "reference" not in table else (0.0, 0.0, 0.0)
    return TintBinding(
        gene,
        material,
        table.colour("reference", own),
        mode,
        table.number("contrast", 1.0),
        table.number("tolerance", 0.0),
        _curve(table, (), "greying"),
        region,
        _curve(table, (), "fading"),
        _curve(table, (), "opacity"),
        table.word("hides", "", ("female", "male")),
    )


def _curve(table: Table, default: Curve, key: str = "curve") -> Curve:
    if key not in table:
        return default
    points = table.entries(key)
    paired = all(are_numbers(point, 2) for point in points)
    if not paired or len(points) < 2 or any(a[0] >= b[0] for a, b in pairwise(points)):
        raise table.wrong(
            key, "two or more [gene value, result] pairs in rising order, such as [[0, 0], [1, 1]]"
        )
    return tuple((float(x), float(y)) for x, y in points)
