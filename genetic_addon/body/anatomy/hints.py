"""The artist's corrections to the anatomy that is found, and their form in a recipe."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from ...diagnostics import GeneticError
from ...wording import suggestion
from ..rig.bone_names import Side

LimbKind: TypeAlias = Literal["arm", "leg", "wing", "fin"]

FACINGS = {"+X": (1.0, 0.0, 0.0), "-X": (-1.0, 0.0, 0.0), "+Y": (0.0, 1.0, 0.0), "-Y": (0.0, -1.0, 0.0)}


@dataclass(frozen=True)
class LimbHint:
    bone: str
    """The limb's first bone."""
    kind: LimbKind
    side: Side | None = None
    """None leaves it to the bone's position."""


@dataclass(frozen=True)
class AnatomyHints:
    """Corrections by bone name. What is left empty is found automatically."""

    facing: str = ""
    """One of FACINGS."""
    hips: str = ""
    head: str = ""
    tail: str = ""
    """The tail's first bone."""
    limbs: tuple[LimbHint, ...] = ()
    ignore: tuple[str, ...] = ()
    """Bones that, with all below them, are no part of the anatomy. They still move their vertices."""

    def marked(self) -> tuple[str, ...]:
        """The bones that are given a part to play."""
        named = (self.hips, self.head, self.tail, *(limb.bone for limb in self.limbs))
        return tuple(name for name in named if name)


NO_HINTS = AnatomyHints()


def check_hints(hints: AnatomyHints, bones: Collection[str]) -> None:
    """Refuses hints that name a bone which the rig lacks."""
    for name in (*hints.marked(), *hints.ignore):
        if name not in bones:
            raise GeneticError(
                f"The anatomy names a bone '{name}' that the rig lacks. {suggestion(name, bones)}"
            )


def hints_from_data(data: Mapping[str, Any], bones: Collection[str] | None = None) -> AnatomyHints:
    """Reads an `[anatomy]` table. Without `bones`, the names are checked later, by `game_rig`."""
    table = _table(data, ("facing", "hips", "head", "tail", "limbs", "ignore"), "[anatomy]")
    facing = _text(table.get("facing", ""), "facing").upper()
    facing = f"+{facing}" if facing in ("X", "Y") else facing
    hints = AnatomyHints(
        facing=_choice(facing, FACINGS, "facing") if facing else "",
        hips=_text(table.get("hips", ""), "hips"),
        head=_text(table.get("head", ""), "head"),
        tail=_text(table.get("tail", ""), "tail"),
        limbs=tuple(_limb(entry) for entry in _list(table.get("limbs", []), "limbs")),
        ignore=tuple(_text(name, "ignore") for name in _list(table.get("ignore", []), "ignore")),
    )
    if bones is not None:
        check_hints(hints, bones)
    return hints


def hints_to_data(hints: AnatomyHints) -> dict[str, Any]:
    """The `[anatomy]` table that gives these hints, without what is empty."""
    data = {
        "facing": hints.facing,
        "hips": hints.hips,
        "head": hints.head,
        "tail": hints.tail,
        "limbs": [{key: value for key, value in vars(limb).items() if value} for limb in hints.limbs],
        "ignore": list(hints.ignore),
    }
    return {key: value for key, value in data.items() if value}


def _limb(entry: Any) -> LimbHint:
    table = _table(entry, ("bone", "kind", "side"), "a limb of [anatomy]")
    if not table.get("bone") or "kind" not in table:
        raise GeneticError(
            'Each limb in [anatomy] needs a bone and a kind, as in {bone = "Bone.007", kind = "wing"}.'
        )
    return LimbHint(
        bone=_text(table["bone"], "bone"),
        kind=_choice(table["kind"], get_args(LimbKind), "kind"),
        side=_choice(table["side"], get_args(Side), "side") if "side" in table else None,
    )


def _table(value: Any, keys: Collection[str], where: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise GeneticError(f"Write {where} as a table with the keys {', '.join(keys)}, not as {value!r}.")
    for key in value:
        if key not in keys:
            raise GeneticError(f"Unknown key '{key}' in {where}. {suggestion(str(key), keys)}")
    return value


def _list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise GeneticError(f"'{key}' in [anatomy] must be a list: put square brackets around {value!r}.")
    return list(value)


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str):
        raise GeneticError(f"'{key}' in [anatomy] must be text in quotes, not {value!r}.")
    return value


def _choice(value: Any, known: Collection[str], key: str) -> Any:
    if _text(value, key) not in known:
        raise GeneticError(f"'{value}' is no {key} that [anatomy] knows. Choose from: {', '.join(known)}.")
    return value
