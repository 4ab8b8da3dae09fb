"""Saying what was understood of a character, and what was left out."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..body.anatomy.model import describe
from ..body.bindings import AGE, SEX, KeyBinding, PartBinding
from ..body.wardrobe.roles import part_role, performance_keys
from ..diagnostics import Diagnostic, gathered
from ..formats.genomes.gene_definitions import gene_to_data, plain
from ..formats.recipe.species import binding_to_data
from ..genetics import group_traits
from ..wording import listing
from .loaded_species import LoadedSpecies

_WIDTH = 100


def describe_species(loaded: LoadedSpecies) -> dict[str, Any]:
    """What was understood of a species, as plain data, as `genetic inspect --json` prints it."""
    template, species = loaded.template, loaded.species

    def bindings(gene: str) -> list[dict[str, Any]]:
        return [binding_to_data(binding) for binding in species.bindings if binding.gene == gene]

    bound = {name for binding in species.bound(KeyBinding) for name in binding.keys}
    own_keys = {name for source in loaded.sources for name in source.keys}
    chosen = {name: binding.gene for binding in species.bound(PartBinding) for name in binding.parts}
    expressions = {name: kind for name, kind in performance_keys(template.keys).items() if name not in bound}
    notes = [note for note in loaded.notes if note.grade != "left out" or note.subject not in bound]
    known = {note.subject for note in notes}
    notes += [
        Diagnostic("left out", name, f"{kind}, so it stays a shape key")
        for name, kind in expressions.items()
        if name not in known
    ]
    return {
        "species": species.name,
        "size": round(template.size * template.metres_per_unit, 3),
        "genes": [
            {"name": gene.name, "kind": gene.kind, "chromosome": gene.chromosome, "range": plain(gene.range)}
            | gene_to_data(gene)
            | {"bindings": bindings(gene.name)}
            for gene in species.genes
        ],
        "sex": bindings(SEX),
        "age": bindings(AGE),
        "expressions": list(expressions),
        "parts": [
            {
                "name": part.name,
                "role": part_role(part),
                "vertices": len(part.positions),
                "keys": len(part.keys.keys() & own_keys),
                "materials": list(part.materials),
                "chosen_by": chosen.get(part.name),
            }
            for part in template.parts.values()
            if part.name not in species.unworn
        ],
        "bones": list(template.skeleton.names),
        "anatomy": describe(template.anatomy, template.skeleton),
        "parents": [
            {"id": person.id, "name": person.name, "sex": person.sex, "age": person.age}
            for person in loaded.population.individuals(loaded.population.founders)
        ],
        "group_traits": {
            group: list(traits) for group, traits in group_traits(loaded.population).items() if traits
        },
        "clips": list(loaded.clips),
        "left_out": [asdict(note) for note in notes if note.grade == "left out"],
        "warnings": [asdict(note) for note in notes if note.grade != "left out"],
    }


def report_lines(data: dict[str, Any]) -> Iterator[str]:
    """A report as lines of text."""
    counts = ", ".join(f"{len(data[key])} {key}" for key in ("genes", "parts", "bones"))
    yield f"{data['species']}: {counts}, {data['size']} m"
    features: dict[str, list[str]] = {}
    for gene in data["genes"]:
        options = [option["name"] for option in gene.get("options", ())]
        label = gene["name"] + (f" ({' | '.join(options)})" if options else "")
        feature = gene["feature"] if gene["chromosome"] == "appearance" else gene["chromosome"]
        features.setdefault(feature, []).append(label)
    yield from _section("Genes", {feature: ", ".join(names) for feature, names in features.items()})
    yield from _section("Sex and age", {name: _how_shown(data[name]) for name in ("sex", "age")})
    yield from _section("Parts", {part["name"]: _part(part) for part in data["parts"]})

    anatomy = data["anatomy"]
    rows = {name: listing(anatomy[name]) for name in ("spine", "neck", "tail")}
    rows["head"] = anatomy["head"] or ""
    for number, limb in enumerate(anatomy["limbs"], 1):
        bones = [*limb["joints"], *filter(None, [limb["end"]])]
        rows[f"{number}. {limb['side']} {limb['kind']}"] = listing(bones)
    yield from _section("Anatomy", rows)
    parents = {person["name"]: f"{person['sex']}, {person['age']:.0f}" for person in data["parents"]}
    yield from _section("Parents", parents or {"none": "founders will be drawn around the character"})
    traits = {group or "all": ", ".join(names) for group, names in data["group_traits"].items()}
    yield from _section("Traits that founders share", traits)
    yield from _section("Clips", {str(len(data["clips"])): ", ".join(data["clips"])})
    for title, key in (("Left out", "left_out"), ("Warnings", "warnings")):
        if data[key]:
            yield f"\n{title}"
        for note in gathered(Diagnostic(**note) for note in data[key]):
            yield textwrap.fill(str(note), _WIDTH, initial_indent="  ", subsequent_indent="    ")


def _how_shown(bindings: list[dict[str, Any]]) -> str:
    keys = [key for binding in bindings for key in binding.get("keys", ())]
    bones = any(binding["kind"] == "bones" for binding in bindings)
    means = [f"keys {listing(keys)}"] * bool(keys) + ["bone proportions"] * bones
    return " and ".join(means) or "does not show"


def _part(part: dict[str, Any]) -> str:
    facts = [f"{part['vertices']} vertices", part["keys"] and f"{part['keys']} keys", part["role"]]
    return ", ".join(filter(None, [*facts, part["chosen_by"] and f"chosen by {part['chosen_by']}"]))


def _section(title: str, rows: dict[str, str]) -> Iterator[str]:
    rows = {label: text for label, text in rows.items() if text}
    if rows:
        yield f"\n{title}"
    width = max(map(len, rows), default=0) + 4
    for label, text in rows.items():
        yield textwrap.fill(
            text, _WIDTH, initial_indent=f"  {label}".ljust(width), subsequent_indent=" " * width
        )
