"""Tells a character's sex from its file, and whom its body can play."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...genetics.genes import SEXES, Option
from ..cast.build import Build, build_of
from ..cast.limits import BARE, BEARD, FIGURE, bodies_of, cast_of
from ..cast.skin import Complexion, bares_much, complexion_of, has_fixed_beard
from ..face.landmarks.finding import find_face
from ..figure.frame import Frame, figure_parts, find_frame
from ..mesh.parts import Part
from ..species import Species
from ..template import Template
from ..wardrobe.roles import CLOTHES, part_role, wearer
from ..words import stems, vocabulary

_WORDS = {
    "female": vocabulary("female feminine fem woman women girl lady mother mum mom queen princess witch"),
    "male": vocabulary("male masculine masc man men boy guy gentleman father dad king prince"),
}
_IN_KEYS = {"female": _WORDS["female"] | {"fe"}, "male": _WORDS["male"] | {"ma"}}
_INITIALS = {"female": frozenset("f"), "male": frozenset("m")}
_BEYOND_DOUBT = 1.4
"""A `Build.femininity` further from 0 than this decides the sex, whoever the other parents are."""


def stated_sex(parent: Template) -> str:
    """Return the sex that a property, the keys that are set, a name, a beard or the clothes state, or ""."""
    return next((sex for sex, _ in _statements(parent) if sex), "")


def known_sex(parent: Template) -> str:
    """Return the sex that is stated, or else "male" for a beard that is painted or modelled on, or ""."""
    if (stated := stated_sex(parent)) or not parent.anatomy.upright:
        return stated
    faced = parent if parent.face else replace(parent, face=find_face(parent))
    return "male" * has_fixed_beard(faced, complexion_of(faced))


class SourceReading:
    """Whom a completed template can play. Each measurement is made once, and only if it is needed."""

    def __init__(self, template: Template) -> None:
        self._template = template

    @cached_property
    def sex(self) -> tuple[str, str]:
        """Its sex and what tells it, or two empty texts where that is unsure."""
        if not (self._template.anatomy.upright or self._template.face):
            return "", ""
        # Men wear ponytails too, and here a wrong guess would take half the crowd away.
        for sex, evidence in _statements(self._template):
            if sex and evidence != "its hair":
                return sex, evidence
        if self._bearded:
            return "male", "its beard"
        return (self._build.sex, "its build") if self._build and self._build.sex else ("", "")

    def bares_much(self, parts: Sequence[Part]) -> bool:
        """Return whether it shows much skin in these parts. Only a face tells skin from cloth."""
        complexion = self._complexion
        return bool(complexion and bares_much(self._template, self._frame, complexion, parts))

    def option(self, bare: bool) -> Option:
        """Return who may wear it, given whether all of its outfits are bare."""
        sex, reason = self.sex[0], ""
        if bare:
            reason = BARE
        elif sex == "male" and self._bearded:
            reason = BEARD
        elif sex == "female" and self._build and self._build.is_exaggerated:
            reason = FIGURE
        return Option(self._template.name, sexes=tuple(s for s in SEXES if s == sex), adults_only=reason)

    @cached_property
    def _complexion(self) -> Complexion | None:
        return complexion_of(self._template)

    @cached_property
    def _frame(self) -> Frame | None:
        return find_frame(self._template) if self._template.face else None

    @cached_property
    def _build(self) -> Build | None:
        return build_of(self._template, self._frame) if self._frame else None

    @cached_property
    def _bearded(self) -> bool:
        return has_fixed_beard(self._template, self._complexion)


def body_option(template: Template) -> Option:
    """Return who may wear a completed template, in what it has on."""
    reading = SourceReading(template)
    return reading.option(reading.bares_much(figure_parts(template)))


def describe_cast(template: Template, species: Species) -> list[dict[str, Any]]:
    """Return, for each body, whom it plays and what its sex was read from, as plain data."""
    sex, evidence = ("", "") if template.bodies else SourceReading(template).sex
    rows = []
    for body in bodies_of(species):
        own = body.sexes[0] if len(body.sexes) == 1 else "both"
        told = evidence if own == sex else ""
        text = cast_of(body) + f" ({own}, by {told})" * bool(told)
        rows.append(
            {"body": body.name, "sex": own, "told_by": told, "adults_only": body.adults_only, "plays": text}
        )
    return rows


def _statements(parent: Template) -> Iterator[tuple[str, str]]:
    """Yield the sex that each kind of evidence gives, which may be empty, the surest first."""
    yield parent.sex, "a custom property"
    keys = [(stems(name), key.value) for name, key in parent.keys.items() if key.value]
    yield _lead([sum(value for own, value in keys if own & _IN_KEYS[sex]) for sex in SEXES]), "its shape keys"
    names = [stems(name) for name in (parent.name, parent.body.name, parent.file_name)]
    for known in (_WORDS, _INITIALS):
        for own in names:
            # A lone letter is too common to trust, but for one among the words of a name.
            if known is _WORDS or len(own) > 1:
                yield _lead([bool(own & known[sex]) for sex in SEXES]), "its name"
    worn = [part for part in parent.parts.values() if part.visible and part is not parent.body]
    yield "male" * any(part_role(part) == "beard" for part in worn), "its beard"
    for evidence, parts in (
        ("its clothes", [p for p in worn if part_role(p) in CLOTHES]),
        ("its hair", worn),
    ):
        yield _lead([sum(wearer(part) == sex for part in parts) for sex in SEXES]), evidence


def _lead(votes: Sequence[float]) -> str:
    """Return the sex that has clearly more of the votes for female and for male, or ""."""
    return SEXES[int(votes[1] > votes[0])] if abs(votes[0] - votes[1]) > 0.1 else ""


def guessed_sexes(parents: Sequence[Template], known: Sequence[str]) -> list[str]:
    """Fill the gaps in `known` by build. Where that leaves doubt, the more manly half are taken for men."""
    if all(known):
        return list(known)
    shapes = np.array([_femininity(parent) for parent in parents])
    sizes = np.array([_size(parent) for parent in parents])
    # Sizes are compared only among characters that were made to one scale.
    scores = np.clip(shapes, -3, 3) - (30 * np.log(sizes) if sizes.max() < 1.3 * sizes.min() else 0)
    middle = (scores.min() + scores.max()) / 2
    guesses = [SEXES[int(score < middle)] for score in scores]
    if len(parents) == 2 and any(known):
        guesses = ["male" if "female" in known else "female"] * 2
    return [
        sex or (SEXES[int(shape < 0)] if abs(shape) > _BEYOND_DOUBT else guess)
        for sex, shape, guess in zip(known, shapes, guesses, strict=True)
    ]


def _femininity(parent: Template) -> float:
    values = {name: key.value for name, key in parent.keys.items()}
    parts = {name: replace(part, positions=part.shaped(values)) for name, part in parent.parts.items()}
    shaped = replace(parent, parts=parts)
    frame = find_frame(shaped)
    build = build_of(shaped, frame) if frame else None
    return build.femininity if build else 0.0


def _size(parent: Template) -> float:
    """Return the height plus twice the breadth of the shoulders, in metres."""
    shape = parent.body.shaped({name: key.value for name, key in parent.keys.items()})
    heads, shoulders = parent.skeleton.heads, [limb.joints[0] for limb in parent.anatomy.limbs_of("arm")]
    size = np.ptp(shape[:, 2]) + (2 * np.ptp(heads[shoulders, 0]) if shoulders else 0)
    return max(float(size) * parent.metres_per_unit, 1e-6)
