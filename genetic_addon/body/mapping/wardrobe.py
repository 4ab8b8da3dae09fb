"""Makes choice genes from parts that are alternatives to each other, each with the masks that go with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, product, takewhile

import numpy as np

from ...diagnostics import Diagnostic
from ...genetics.genes import ADULT_AGE, BODY, SEXES, Gene, Option, body_gene
from ..bindings import SEX, KeyBinding, PartBinding
from ..cast.limits import BARE, BEARD
from ..figure.frame import figure_parts
from ..mesh.parts import Part
from ..mesh.surface import Nearest
from ..parents.sex import SourceReading
from ..template import Template
from ..wardrobe.roles import CLOTHES, material_role, part_role, wearer
from ..words import identifier, stems, vocabulary, words
from .draft import Draft

_OPTIONAL = frozenset({"hat", "beard", "glasses", "coat"})
_NEEDED = frozenset({"outfit", "top", "bottom", "eyes", "teeth"})
_PIECES = vocabulary("base scalp cap bang fringe front back side l r left right upper lower")
"""Words for a piece of something, which is worn together with the rest."""
HELD = "held prop"
"""The hint of a part that sat in a hand's socket before its body was skinned to another rig."""
PROP_AGES = (ADULT_AGE, 120.0)
"""Props are mostly weapons and tools, so children go without where that is an option."""
_GENE_NAMES = {"hair": "hair_style"}


def map_wardrobe(draft: Draft, parents: Sequence[str], nearest: Nearest) -> None:
    parts = [part for part in draft.template.parts.values() if part is not draft.template.body]
    if not draft.template.body.visible and not any(part.visible for part in parts):
        parts = [replace(part, visible=True) for part in parts]
    slots: dict[str, list[Part]] = {}
    for part in parts:
        slots.setdefault(_slot(draft, part, parts), []).append(part)
    if "outfit" in slots:  # A shirt and trousers together are one more outfit.
        slots["outfit"] += slots.pop("top", []) + slots.pop("bottom", [])

    choices, everyone = {}, set(parents)
    for slot, members in slots.items():
        options = _options(slot, members) if slot else []
        wearers = {part.owner for part in members if part.visible}
        some_lack_it = "" not in wearers and wearers != everyone and slot not in _NEEDED
        if options and (some_lack_it if wearers else slot in _OPTIONAL):
            options.append([])
        if len(options) > 1:
            choices[slot] = options
        elif slot not in CLOTHES | {"hair", "eyes", "brows"}:
            draft.unworn += [part.name for part in members if not part.visible]
    reason = "it does not render, and replaces no other part"
    draft.notes += [Diagnostic("left out", name, reason) for name in draft.unworn]
    owners = _mask_owners(draft, parts, nearest) if choices else {}
    reading = SourceReading(draft.template)
    revealing, bare = _revealing(draft, reading, choices)
    for slot, options in choices.items():
        _add_choice(draft, slot, options, owners, revealing)
    _add_body(draft, reading.option(bare), bool(parents))


def _revealing(
    draft: Draft, reading: SourceReading, choices: Mapping[str, list[list[Part]]]
) -> tuple[set[str], bool]:
    """Return the garments that bare much skin whatever is worn with them, and whether all outfits do."""
    slots = [slot for slot in ("outfit", "top", "bottom") if slot in choices]
    # A coat may be left off, so it covers nothing.
    switched = {part.name for slot in (*slots, "coat") for parts in choices.get(slot, ()) for part in parts}
    always = [part for part in figure_parts(draft.template) if part.name not in switched]
    revealing = {slot: {parts[0].name for parts in choices[slot] if parts} for slot in slots}
    bare = True
    for outfit in product(*(choices[slot] for slot in slots)):
        names = [parts[0].name if parts else "" for parts in outfit]
        unproven = not slots or any(name in revealing[slot] for slot, name in zip(slots, names, strict=True))
        if unproven and not reading.bares_much([*always, *chain(*outfit)]):
            bare = False
            for slot, name in zip(slots, names, strict=True):
                revealing[slot].discard(name)
    return set() if bare else set().union(*revealing.values()), bare


def _add_body(draft: Draft, body: Option, of_parents: bool) -> None:
    """Add the gene that keeps the source's sex and keeps it adult, if either is called for."""
    keys = draft.template.keys
    sexed = [b for b in draft.bindings if isinstance(b, KeyBinding) and b.gene == SEX]
    if of_parents or any(not keys[name].generated for binding in sexed for name in binding.keys):
        body = Option(body.name, adults_only=BARE if body.adults_only == BARE else "")
    if (body.sexes or body.adults_only) and BODY not in draft.genes:
        draft.add(body_gene([body]))


def _slot(draft: Draft, part: Part, parts: Sequence[Part]) -> str:
    """Return the slot for which a part competes with others, or "" if there is none."""
    if role := part_role(part):
        return role
    if hand := prop_slot(part, draft.template):
        return hand
    if part.owner:
        return "accessory"
    first = words(part.name)[:1]
    kin = [other for other in parts if words(other.name)[:1] == first and not part_role(other)]
    return first[0] if first and sum(other.visible for other in kin) == 1 < len(kin) else ""


def prop_slot(part: Part, template: Template) -> str:
    """Return a name for the hand that holds a part, or "" if it is no prop."""
    held = HELD in part.hints or is_held(part, template)
    return "_".join(("prop", *words(template.skeleton.names[int(part.joints[0, 0])]))) if held else ""


def is_held(part: Part, template: Template) -> bool:
    """Return whether a part sits in a hand's socket."""
    joint = int(part.joints[0, 0])
    in_hand = any(joint in arm.digits for arm in template.anatomy.limbs_of("arm"))
    return part.rigid and in_hand and not template.skeleton.children[joint]


def _options(slot: str, parts: Sequence[Part]) -> list[list[Part]]:
    """Sort parts into sets that are worn together. The visible ones are one set, unless they overlap."""
    options: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: (not part.visible, part.name)):
        for option in options:
            together = (part.visible and option[0].visible) or _same_set(part, option[0], parts)
            together = together and part.owner == option[0].owner
            if together and not any(_compete(slot, part, other) for other in option):
                option.append(part)
                break
        else:
            options.append([part])
    return options


def _same_set(part: Part, other: Part, parts: Sequence[Part]) -> bool:
    """Return whether two parts match, as `Work_shirt` and `Work_trousers` do, or share a collection."""
    telling = [{word for word in stems(p.name) - _PIECES if not material_role(word)} for p in (part, other)]
    own_collection = set(part.hints) & set(other.hints) - set.intersection(*(set(p.hints) for p in parts))
    different = part_role(part) != part_role(other) or bool(stems(f"{part.name} {other.name}") & _PIECES)
    return different and (telling[0] == telling[1] or bool(own_collection))


def _compete(slot: str, part: Part, other: Part) -> bool:
    """Return whether two parts take the same place on the body."""
    if slot.startswith("prop"):
        return True
    if slot not in CLOTHES | {"hair", "beard"} or part_role(part) != part_role(other):
        return False
    if (stems(part.name) ^ stems(other.name)) & _PIECES:
        return False
    lows, highs = (np.array([pick(p.positions, axis=0) for p in (part, other)]) for pick in (np.min, np.max))
    shared = np.prod(np.maximum(highs.min(axis=0) - lows.max(axis=0), 0))
    volumes = np.prod(highs - lows, axis=1)
    return bool(shared > 0.5 * volumes.min() and volumes.min() > 0.15 * volumes.max())


def _mask_owners(draft: Draft, parts: Sequence[Part], nearest: Nearest) -> dict[str, str]:
    """Map each of the body's masks to the part it makes room for: the one it names, or else lies under."""
    body, reach, owners = draft.template.body, 0.02 * draft.template.size, {}
    covers: dict[str, np.ndarray] = {}
    for label, mask in body.masks.items():
        text = "_".join(("", *words(label), "", *words(mask.group), ""))
        candidates = [part for part in parts if part.owner == mask.owner]
        named = [
            part
            for part in candidates
            for name in (part.title, part.name.removeprefix(draft.template.name))
            if words(name) and f"_{'_'.join(words(name))}_" in text
        ]
        if named:
            owners[label] = max(named, key=lambda part: len(part.name)).name
            continue
        for part in candidates:
            if part.name not in covers:
                places = nearest(part.positions, part.corners[part.triangles], body.positions)[1]
                covers[part.name] = np.linalg.norm(places - body.positions, axis=1) < reach
        scores = {
            part.name: (covers[part.name] & mask.hidden).sum()
            / max((covers[part.name] | mask.hidden).sum(), 1)
            + 0.05 * (part.visible == mask.enabled)
            for part in candidates
        }
        if scores and max(scores.values()) > 0.3:
            owners[label] = max(scores, key=scores.__getitem__)
    return owners


def _add_choice(
    draft: Draft, slot: str, sets: Sequence[Sequence[Part]], owners: dict[str, str], revealing: set[str]
) -> None:
    name = identifier([_GENE_NAMES.get(slot, slot)], draft.genes)
    columns = zip(*(words(parts[0].title) for parts in sets if parts), strict=False)
    shared = list(takewhile(lambda column: len(set(column)) == 1, columns))
    options: list[Option] = []
    for parts in sets:
        own = (words(parts[0].title)[len(shared) :] or words(parts[0].title)) if parts else ("none",)
        label = "_".join(own)
        if not label or label in [option.name for option in options]:
            label = identifier(own, [option.name for option in options])
        sexes = {"male" if slot == "beard" else wearer(part) for part in parts} - {""}
        ages = (18.0, 120.0) if slot == "beard" and parts else None
        reason = BEARD if ages else BARE if parts and parts[0].name in revealing else ""
        only = tuple(sex for sex in SEXES if sexes == {sex})
        ages = PROP_AGES if parts and slot.startswith("prop_") else ages
        options.append(Option(label, sexes=only, ages=ages, adults_only=reason))
        masks = tuple(mask for mask, owner in owners.items() if owner in [part.name for part in parts])
        draft.bindings.append(PartBinding(name, tuple(part.name for part in parts), label, masks))
    if any(all(option.sexes == (sex,) for option in options) for sex in ("female", "male")):
        # Nobody may be left with nothing to wear.
        options = [*options, Option("none")] if slot == "beard" else [replace(o, sexes=()) for o in options]
    elif len(limited := [option.sexes for option in options if option.sexes]) > 1 == len(set(limited)):
        # The one plain cut beside three women's styles is mostly a man's.
        options = [option if option.sexes else replace(option, weight=0.3) for option in options]
    default = options[0].name if any(part.visible for part in sets[0]) or sets[-1] else "none"
    draft.add(Gene(name, name, kind="choice", default=default, options=tuple(options), inherited=False))
