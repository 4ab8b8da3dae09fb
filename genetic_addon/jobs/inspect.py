"""Saying what was understood of a character, and what was left out."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..body.anatomy.model import describe
from ..body.appearance.regions.report import regions_report, regions_summary
from ..body.bindings import AGE, SEX, KeyBinding, PartBinding
from ..body.face.landmarks.corrections import describe_face
from ..body.face.model import MIDLINE, PAIRED, feature_of
from ..body.parents.sex import describe_cast
from ..body.wardrobe.corrections import sets_of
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
            if part.name not in species.unworn and not part.original
        ],
        "sets": {
            gene: {one.option.name: one.titles for one in sets if one.option.weight}
            for gene, sets in sets_of(species).items()
        },
        "bones": list(template.skeleton.names),
        "anatomy": describe(template.anatomy, template.skeleton),
        "faces": [describe_face(body) for body in template.each_body],
        "colours": regions_report(template),
        "cast": describe_cast(template, species),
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
    yield from _section("Cast", {row["body"]: row["plays"] for row in data["cast"]})
    yield from _section("Sex and age", {name: _how_shown(data[name]) for name in ("sex", "age")})
    yield from _section("Parts", {part["name"]: _part(part) for part in data["parts"]})
    sets = {
        gene: [" + ".join(parts) or "nothing" for parts in own.values()] for gene, own in data["sets"].items()
    }
    yield from _section("Sets", {gene: " | ".join(own) for gene, own in sets.items()})

    anatomy = data["anatomy"]
    rows = {name: listing(anatomy[name]) for name in ("spine", "neck", "tail")}
    rows["head"] = anatomy["head"] or ""
    for number, limb in enumerate(anatomy["limbs"], 1):
        bones = [*limb["joints"], *filter(None, [limb["end"]])]
        rows[f"{number}. {limb['side']} {limb['kind']}"] = listing(bones)
    yield from _section("Anatomy", rows)
    yield from _section("Faces", {face["body"]: face_facts(face) for face in data["faces"]})
    for face in data["faces"]:
        yield from _section(f"Landmarks of {face['body']}, in metres from its head's bone", _landmarks(face))
    yield from _section("Colours", regions_summary(data["colours"]))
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


def face_facts(face: dict[str, Any]) -> str:
    """Sum up one of a report's faces in a few words."""
    if not face["landmarks"]:
        return "no face"
    guessed = dict.fromkeys(feature_of(name) for name in face["guessed"])
    facts = [f"{len(face['landmarks'])} landmarks", *(name for name in ("eyeballs", "teeth") if face[name])]
    facts += [f"{len(face['corrected'])} corrected"] * bool(face["corrected"])
    return ", ".join(facts) + f"; guessed: {', '.join(guessed)}" * bool(guessed)


def _landmarks(face: dict[str, Any]) -> dict[str, str]:
    """The midline's and the left side's, each with the right's beside it."""

    def entry(name: str) -> str:
        marks = [f" ({word})" for word in ("guessed", "corrected") if name in face[word]]
        return f"{face['landmarks'][name]}{''.join(marks)}"

    rows = {name: entry(name) for name in MIDLINE if face["landmarks"]}
    return rows | {f"{n}_l, _r": f"{entry(f'{n}_l')}, {entry(f'{n}_r')}" for n in PAIRED if face["landmarks"]}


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
