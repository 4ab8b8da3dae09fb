"""Measures parents of unlike bodies into genes for proportions and build that mean the same on all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...genetics.genes import GeneSet
from ...math3d.arrays import Floats
from ...math3d.vectors import norms
from ..bindings import Binding, BoneBinding, KeyBinding, along
from ..mapping.bones import map_bones
from ..mapping.draft import Draft
from ..mapping.figure import BUILD_KEYS, map_figure
from ..species import Species
from ..template import Template
from .changes import BUILD, FEMALE_FAT, MALE_FAT
from .frame import Frame, find_frame
from .proportions import GIRTH_ERRORS, Proportions, girth_slopes, measure

_MOST_LENGTH, _MOST_BUILD = 0.75, 0.5
"""No parent's value goes further from 0, so no body is pushed toward another by more than twice this."""
_BUILD_SPREADS = {"weight": 0.6, "muscle": 0.4, "shoulder_width": 0.5, "waist_width": 0.3, "hip_width": 0.4}
"""How much people differ in each. Weight explains all that it can, and the others what is left."""
_STYLE = 0.17
"""People's proportions differ from their middle by up to half this share, and a cartoon's by more."""
_LEAST_TRUST = 0.45
"""A cartoon passes on this much of its proportions, though little of its girths or its height."""

Figure = tuple[Species, dict[str, float]]


def measured_figures(bodies: Mapping[str, tuple[Template, Species]]) -> dict[str, Figure]:
    """Return each parent's species with the shared genes, and that parent's own values for them.

    The templates are completed, and have their sex. A value of 0 is the parents' middle, allowing for sex.
    The bindings are still neutral at 0; shifting each by the parent's value makes it the body as made.
    A parent that is no upright humanoid keeps its species, and has no values.
    """
    result: dict[str, Figure] = {name: (species, {}) for name, (_, species) in bodies.items()}
    frames = {name: frame for name, (template, _) in bodies.items() if (frame := find_frame(template))}
    if not frames:
        return result
    measured = [measure(bodies[name][0], frame) for name, frame in frames.items()]
    drafts = [_plain_draft(bodies[name][0]) for name in frames]
    values = _lengths(measured, drafts) | _builds(measured, list(frames.values()))
    trust = _trust(measured)
    for gene, column in values.items():
        column *= trust if gene in (*BUILD_KEYS, "height") else np.maximum(trust, _LEAST_TRUST)
    for row, (name, draft) in enumerate(zip(frames, drafts, strict=True)):
        own = {gene: round(float(column[row]), 4) + 0.0 for gene, column in values.items()}
        spare = {gene: own[gene] - float(values[gene].min()) for gene in BUILD_KEYS}
        result[name] = _with_shared_genes(bodies[name][1], draft, list(own), spare), own
    return result


def _plain_draft(template: Template) -> Draft:
    """Map the bones and the figure as if the body had no keys of its own."""
    draft = Draft(template)
    map_bones(draft)
    map_figure(draft)
    return draft


def _from_middle(rows: Floats) -> Floats:
    """Subtract the median of each column, which one cartoon among people does not move. Unknown gives 0."""
    known = np.where(np.isnan(rows).all(axis=0), 0, rows)
    return np.nan_to_num(rows - np.nanmedian(known, axis=0))


def _limited(values: Floats, most: float) -> Floats:
    """Leave small values nearly as they are, and bend large ones toward `most`, keeping their order."""
    return values / (1 + (values / most) ** 4) ** 0.25


def _trust(measured: Sequence[Proportions]) -> Floats:
    """Return (parents,): near 1 for one that is drawn in the others' style, and less for one that is not."""
    genes = "leg_length", "torso_length", "head_size", "hand_size"
    differences = _from_middle(np.array([[one.lengths[gene] for gene in genes] for one in measured]))
    return 1 / (1 + (norms(differences) / _STYLE) ** 4)


def _lengths(measured: Sequence[Proportions], drafts: Sequence[Draft]) -> dict[str, Floats]:
    bindings = [b for draft in drafts for b in draft.bindings if isinstance(b, BoneBinding)]
    values = {}
    for gene in measured[0].lengths:
        if slopes := [along(binding.curve, 1.0) - 1 for binding in bindings if binding.gene == gene]:
            differences = _from_middle(np.array([one.lengths[gene] for one in measured]))
            values[gene] = _limited(differences / np.median(slopes), _MOST_LENGTH)
    return values


def _builds(measured: Sequence[Proportions], frames: Sequence[Frame]) -> dict[str, Floats]:
    """Find the likeliest values of the build genes, given the girths and how far those can be trusted."""
    keys = [*(key for key, _ in BUILD_KEYS.values()), FEMALE_FAT, MALE_FAT]
    slopes = np.median([[girth_slopes(frame, BUILD[key]) for key in keys] for frame in frames], axis=0)
    slopes[0] += slopes[-2:].mean(axis=0)
    spreads = np.array([_BUILD_SPREADS[gene] for gene in BUILD_KEYS])
    effects = slopes[:-2] * spreads[:, None] / GIRTH_ERRORS
    differences = _from_middle(np.array([one.girths for one in measured])) / GIRTH_ERRORS
    values = np.linalg.solve(effects @ effects.T + np.eye(len(effects)), effects @ differences.T)
    return dict(zip(BUILD_KEYS, _limited(values * spreads[:, None], _MOST_BUILD), strict=True))


def _with_shared_genes(
    species: Species, draft: Draft, shared: Sequence[str], spare: Mapping[str, float]
) -> Species:
    """Give the species the draft's genes of these names, in place of any that it has.

    Build genes become straight lines, so that a step is the same on every body. `spare` says how much a
    body has over the slightest parent, all of which it can lose.
    """

    def straight(binding: Binding) -> Binding:
        if not (isinstance(binding, KeyBinding) and binding.gene in spare):
            return binding
        low, high = round(min(BUILD_KEYS[binding.gene][1], -spare[binding.gene]), 4), 1.2
        slope = along(binding.curve, 1.0)
        return replace(
            binding, curve=((low, round(low * slope, 6)), (0.0, 0.0), (high, round(high * slope, 6)))
        )

    def is_kept(binding: Binding) -> bool:
        """Weight also fills the face, which the draft does not know."""
        if isinstance(binding, KeyBinding) and binding.gene in shared:
            return all(draft.template.keys[key].generated and key not in BUILD for key in binding.keys)
        return binding.gene not in shared

    genes = {gene.name: gene for gene in species.genes}
    genes |= {name: draft.genes[name] for name in shared if name in draft.genes}
    bindings = [
        *filter(is_kept, species.bindings),
        *(straight(b) for b in draft.bindings if b.gene in shared),
    ]
    return replace(species, genes=GeneSet(genes.values(), species.name), bindings=tuple(bindings))
