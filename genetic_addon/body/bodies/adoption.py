"""Registers parents whose meshes are unlike. Each becomes a body of the species, and a founder.

Sources that the species had before its first unlike parent stay together as its first body, the *home*,
with the artist's genes and bindings as they are.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from ...diagnostics import Diagnostic, GeneticError
from ...genetics.genes import BODY, GeneSet, Option, Sex, Value
from ..anatomy.hints import NO_HINTS
from ..cast.limits import worn_by
from ..completion import surveyed, with_generated_keys
from ..face.likeness.genes import with_likeness
from ..figure.sharing import measured_figures
from ..mapping.draft import NO_PARENTS, Derived
from ..mapping.species import map_species
from ..parents import extension, reading
from ..parents.adoption import (
    Candidate,
    SpeciesWithParents,
    TemplateMakeup,
    Tools,
    adopt,
    as_registered,
    sex_value,
    with_defaults,
    with_founder_values,
)
from ..parents.genes import derived_genes, is_likeness, likenesses
from ..parents.matching import with_same_mesh
from ..parents.sex import body_option
from ..pausing import Work
from ..species import Species
from ..template import Template
from ..wardrobe.lending import Loans, with_loans, without_loans
from ..wardrobe.mixing import (
    with_accessories,
    with_borrowed_sets,
    with_shared_wardrobe,
    without_borrowed_sets,
)
from .compatibility import check_body_plans
from .conforming import baked, conformed, with_own_materials
from .joining import as_made_at, joined_species, joined_template, with_own_wardrobe

_FACELESS = "no face was found on it, so it passes on its body, build and colours, but no features."


def template_of(sources: Sequence[Template], lineage: TemplateMakeup, tools: Tools) -> Work[Template]:
    """Return the completed template that these sources give, whether it has one body or several."""
    if not lineage.bodies:
        return (yield from tools.completed(lineage.template(sources)))
    whole, _ = yield from _bodies(sources, lineage, tools)
    return joined_template([body for body, _ in whole.values()])


def _bodies(
    sources: Sequence[Template], lineage: TemplateMakeup, tools: Tools
) -> Work[tuple[dict[str, tuple[Template, Derived]], dict[str, Loans]]]:
    """Return each completed body by name, the lead first, with its likeness to the others; and its loans."""
    inputs = "bodies", replace(lineage, ids={}), tools.hints
    return tools.remembered(inputs, lambda: _completed_bodies(sources, lineage, tools), sources)


def _completed_bodies(
    sources: Sequence[Template], lineage: TemplateMakeup, tools: Tools
) -> Work[tuple[dict[str, tuple[Template, Derived]], dict[str, Loans]]]:
    home = [source for source in sources if source.name not in lineage.bodies]
    plain = [lineage.template(home)] if home else []
    for source in sources:
        if sex := lineage.bodies.get(source.name):
            yield
            body = replace(baked(source, tools.nearest), sex=sex)
            taken = {name for other in plain for name in other.materials}
            plain.append(with_own_materials(conformed(body, plain[0]), taken) if plain else body)
    hints, completed = {plain[0].name: tools.hints, **lineage.hints}, {}
    for body in plain:
        own = hints.get(body.name, NO_HINTS)
        yield
        if body.name in lineage.bodies:
            body = surveyed(body, own)
        else:
            body = yield from replace(tools, hints=own).completed(body)
        if body.face is None and len(body.skeleton) == 1:
            raise GeneticError(
                f"'{body.name}' has another mesh than the others, and neither a rig nor a face to measure. "
                "Rig it, or leave it out: in a file of several, choose one with --set species.character=NAME."
            )
        if body.face is None and body.anatomy.upright:
            body = replace(body, notes=(*body.notes, Diagnostic("warning", body.name, _FACELESS)))
        completed[body.name] = body
    unlike = {name: body for name, body in completed.items() if name in lineage.bodies}
    yield
    lent = with_loans(unlike, tools.nearest, tools.rays)
    for name, (body, _) in lent.items():
        yield
        completed[name] = with_generated_keys(body, tools.nearest)
    loans = {name: own for name, (_, own) in lent.items()}
    return (yield from with_likeness(completed, tools.nearest, tools.rays)), loans


def with_parents(
    state: SpeciesWithParents, candidates: Sequence[Candidate], tools: Tools
) -> Work[SpeciesWithParents]:
    """Return the species with these founders: in its one mesh if all have that, or else as bodies."""
    if not state.lineage.bodies and share_a_mesh([state.sources[0], *(own.template for own in candidates)]):
        return (yield from adopt(state, candidates, tools))
    return (yield from _with_bodies(state, candidates, tools))


def mapped_again(state: SpeciesWithParents, tools: Tools, unseen: GeneSet) -> Work[SpeciesWithParents]:
    """Return the species with the genes and bindings that mapping finds now, and its bodies measured anew.

    `unseen` has the species' name, and further genes that no body shows.
    """
    lineage, species = state.lineage, Species(unseen, ())
    if home := [source for source in state.sources if source.name not in lineage.bodies]:
        template = state.template
        if lineage.bodies:
            template = yield from template_of(home, replace(lineage, bodies={}), tools)
        derived = (
            derived_genes(template, home, lineage.fits, lineage.averaged) if lineage.fits else NO_PARENTS
        )
        species, notes = map_species(template, tools.nearest, derived)
        if lineage.fits:
            species = with_shared_wardrobe(species, template, derived.parents, tools.rays)
        genes = [*species.genes, *(gene for gene in unseen if gene.name not in species.genes)]
        species = replace(species, genes=GeneSet(genes, unseen.species))
        state = replace(state, notes=notes)
    founders = state.population.individuals(state.population.founders)
    own = {state.lineage.ids.get(name) for name in lineage.bodies}
    state = replace(state, species=worn_by(species, (one.sex for one in founders if one.id not in own)))
    if bodies := [as_registered(state, source) for source in state.sources if source.name in lineage.bodies]:
        return (yield from _with_bodies(state, bodies, tools))
    return replace(state, species=extension.widened(state.species, [person.genes for person in founders]))


def share_a_mesh(parents: Sequence[Template]) -> bool:
    return all(with_same_mesh(parents[0], other) for other in parents[1:])


def _with_bodies(
    state: SpeciesWithParents, candidates: Sequence[Candidate], tools: Tools
) -> Work[SpeciesWithParents]:
    """Return the species with a body and a founder for each candidate. Others keep their bindings."""
    given = {candidate.template.name: candidate.template for candidate in candidates}
    home = [source for source in state.sources if source.name not in state.lineage.bodies]
    if any(source.name in given for source in home):  # Then there is no home: each is a body of its own.
        candidates = [
            *(as_registered(state, source) for source in home if source.name not in given),
            *candidates,
        ]
        state = replace(state, lineage=replace(state.lineage, fits={}, averaged=False))
    candidates, notes = with_defaults(state, candidates)
    new = {candidate.template.name: candidate for candidate in candidates}
    sources = tuple(({source.name: source for source in state.sources} | given).values())
    check_body_plans(sources)
    sexes = {**state.lineage.bodies, **{name: candidate.sex for name, candidate in new.items()}}
    lineage = replace(state.lineage, bodies=sexes)
    yield
    whole, loans = yield from _bodies(sources, lineage, tools)
    bodies = {name: (without_loans(body), derived) for name, (body, derived) in whole.items()}
    earlier = without_borrowed_sets(state.species)

    drafts = {}
    for name, (body, derived) in bodies.items():
        yield
        drafts[name] = map_species(body, tools.nearest, derived)
    figures = measured_figures({name: (bodies[name][0], drafts[name][0]) for name in bodies})
    kept = [name for name in bodies if name not in new]
    offsets = _offsets(state, kept[0], figures[kept[0]][1]) if kept else {}
    mapped, values = {}, {}
    for name in (*kept, *(name for name in bodies if name in new)):
        yield
        (body, derived), (species, measured) = bodies[name], figures[name]
        if name in kept:
            mapped[name] = body, _with_likeness(earlier.of_body(body), derived)
            continue
        measured = {gene: round(value + offsets.get(gene, 0.0), 4) for gene, value in measured.items()}
        species = with_accessories(species, body, tools.rays)
        species = as_made_at(
            with_own_wardrobe(species, name), measured, sex_value(new[name]), new[name].years
        )
        mapped[name] = body, species
        looks = {gene.name: gene.default for gene in species.genes if gene.chromosome == "appearance"}
        worn = reading.read_parts(species, body.parts)
        values[name] = {**looks, **worn, **measured, **likenesses(species, name), BODY: name}

    yield
    options = [_option(state, body, sexes.get(name, ""), name in kept) for name, (body, _) in bodies.items()]
    template = joined_template([body for body, _ in whole.values()])
    species = with_borrowed_sets(
        joined_species(state.species, mapped, options), template, loans, state.species
    )
    values = {
        name: {g: value for g, value in own.items() if g in species.genes} for name, own in values.items()
    }
    before = {} if state.lineage.bodies or not kept else _home_values(state.species, species, kept[0])
    population = extension.conformed(state.population, species.genes, before)
    left_out = tuple(note for name in new for note in drafts[name][1])
    grown = SpeciesWithParents(sources, lineage, template, species, population, (*left_out, *notes))
    return with_founder_values(grown, candidates, values)


def _offsets(state: SpeciesWithParents, body: str, measured: Mapping[str, float]) -> dict[str, float]:
    """Return what brings new measurements to the scale on which an earlier body was measured.

    They are relative to the parents' mean, which a newcomer moves. The home is as it was made at 0.
    """
    id, known = state.lineage.ids.get(body, ""), dict[str, Value]()
    if body in state.lineage.bodies and id in state.population:
        known = dict(state.population.by_id(id).genes)
    return {gene: cast(float, known.get(gene, 0.0)) - value for gene, value in measured.items()}


def _with_likeness(species: Species, derived: Derived) -> Species:
    """Add the genes and bindings for newcomers' features to a body that was mapped before."""
    bound = {binding.gene for binding in species.bindings}
    genes = [*species.genes, *(gene for gene in derived.genes if gene.name not in species.genes)]
    bindings = (*species.bindings, *(binding for binding in derived.bindings if binding.gene not in bound))
    return replace(species, genes=GeneSet(genes, species.name), bindings=bindings)


def _option(state: SpeciesWithParents, body: Template, sex: str, kept: bool) -> Option:
    """Return who may wear a body. One that the species had already is worn by those who wore it."""
    gene = state.species.genes.body
    if not kept:
        return replace(body_option(body), name=body.name, sexes=(cast(Sex, sex),))
    if gene and not state.lineage.bodies:
        return replace(gene.options[0], name=body.name)
    return next((one for one in (gene.options if gene else ()) if one.name == body.name), Option(body.name))


def _home_values(old: Species, species: Species, home: str) -> dict[str, Value]:
    """Return what those who were bred before the first unlike parent show: the home's body and features."""
    shared_out = {gene.feature for gene in old.genes if is_likeness(gene)}
    own = likenesses(species, home)
    return {BODY: home} | {name: own[name] for name in own if species.genes[name].feature not in shared_out}
