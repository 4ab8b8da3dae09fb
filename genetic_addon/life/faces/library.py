"""Finding the basic expressions on a character, whatever its keys are called."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from ...body.mesh.parts import Key
from ...body.rig.bone_names import says, words
from ...body.rig.skeleton import Skeleton
from ...diagnostics import Diagnostic
from .expressions import BLINK, BonePose, Expression, Library, features
from .speech import POUT, SPEAK

_WHOLE = {
    "happy": ("happy", "happiness", "joy", "smile", "smiling", "笑い", "にこり", "にっこり", "喜び"),
    "sad": ("sad", "sadness", "sorrow", "悲しい", "悲しみ", "困る"),
    "angry": ("angry", "anger", "怒り"),
    "afraid": ("afraid", "fear", "scared"),
    "surprised": ("surprised", "surprise", "びっくり", "驚き"),
    "disgusted": ("disgusted", "disgust"),
    BLINK: ("blink", "blinking", "まばたき", "瞬き"),
    SPEAK: ("aa", "a", "mth a", "v aa", "viseme aa", "あ"),
    POUT: ("ou", "u", "mth u", "v ou", "viseme u", "う"),
}
"""The names of keys that are a whole expression."""
_UNITS = {
    "smile": ("mouth smile", "mouth corner puller"),
    "frown": ("mouth frown", "mouth depression"),
    "stretch": ("mouth stretch", "mouth retraction"),
    "press": ("mouth press", "mouth compression"),
    "snarl": ("mouth upper up", "mouth upward retraction"),
    "gape": ("jaw open", "mouth open"),
    "sneer": ("nose sneer", "nose elevation"),
    "squint": ("eye squint", "eye slit"),
    "stare": ("eye wide", "eye opened up"),
    "shut": ("eye blink", "eye closure", "eyes closed"),
    "knit": ("brow down", "eyebrows down"),
    "plead": ("brow inner up", "eyebrows inner up"),
    "arch": ("brow outer up", "eyebrows extern up"),
    "pucker": ("mouth pucker", "mouth pursing"),
}
"""The movements of single muscles, as ARKit and MakeHuman call them."""
_AUTODESK = {
    "AE_AA": "aa",
    "UH_OO": "ou",
    "MouthOpen": "jaw open",
    "smileClose": "mouth smile",
    "mouthSad": "mouth frown",
    "lipSide": "mouth stretch",
    "disgust": "nose sneer",
    "squint": "eye squint",
    "eyeOpen": "eye wide",
    "eyeClose": "eye blink",
    "browDown": "brow down",
    "pityful": "brow inner up",
    "browUp": "brow outer up",
}
"""What the keys of Autodesk's Character Generator mean. Their names are such as 'h_expressions.RbrowUp_h'."""
_FROM_UNITS = {
    "happy": {"smile": 0.9, "squint": 0.3, "arch": 0.2},
    "sad": {"frown": 0.9, "plead": 1.0, "shut": 0.2},
    "angry": {"knit": 1.0, "press": 0.6, "squint": 0.5, "sneer": 0.4},
    "afraid": {"plead": 1.0, "stare": 0.9, "stretch": 0.7, "gape": 0.25},
    "surprised": {"plead": 0.7, "arch": 0.9, "stare": 0.8, "gape": 0.5},
    "disgusted": {"sneer": 1.0, "snarl": 0.6, "knit": 0.6, "squint": 0.5},
    BLINK: {"shut": 1.0},
    SPEAK: {"gape": 0.5},
    POUT: {"pucker": 0.7},
}
_COMPOSITES = {
    "frustrated": {"angry": 0.6, "sad": 0.35, "disgusted": 0.2},
    "tired": {"sad": 0.3, BLINK: 0.45},
    "content": {"happy": 0.45, BLINK: 0.1},
    SPEAK: {"surprised": 0.45},
}
_FILLERS = {"expr", "expression", "face", "fcl", "vrc", "all", "key", "left", "right", "l", "r"}
_JAW = 24.0
"""The degrees by which the jaw turns when the mouth is wide open."""


def stated_expressions(keys: Mapping[str, Key]) -> dict[str, Expression]:
    """Return the expressions that the character's file defines itself, as a VRM does."""
    weights: dict[str, dict[str, float]] = {}
    for key_name, key in keys.items():
        for name, weight in key.expressions.items():
            basic = next((basic for basic, names in _WHOLE.items() if name.lower() in names), name)
            if basic in (SPEAK, POUT):  # A vowel keeps its own name too.
                weights.setdefault(name, {})[key_name] = weight
            taken = basic != name and any(basic in other.expressions for other in keys.values())
            weights.setdefault(name if taken else basic, {})[key_name] = weight
    if BLINK not in weights and weights.keys() >= {"blinkLeft", "blinkRight"}:
        weights[BLINK] = weights["blinkLeft"] | weights["blinkRight"]
    return {name: Expression(own) for name, own in weights.items()}


def found_expressions(
    keys: Collection[str], skeleton: Skeleton, stated: Library | None = None
) -> dict[str, Expression]:
    """Find the expressions that the file states, that a key is named for, or that muscles or a jaw make."""
    by_meaning: dict[str, list[str]] = {}
    for key in keys:
        named = words(key.rpartition(".")[2] if _is_path(key) else key)
        meaning = " ".join(word for word in named if word not in _FILLERS)
        if stem := re.search(r"\.(?:t_|[RL])?(\w+)_h$", key):
            meaning = _AUTODESK.get(stem[1], "")
        by_meaning.setdefault(meaning, []).append(key)

    def called(names: tuple[str, ...]) -> list[str]:
        return next((by_meaning[name] for name in names if name in by_meaning), [])

    jaw = next((joint for joint, name in enumerate(skeleton.names) if says(name, "jaw")), None)
    library = {}
    for name, units in _FROM_UNITS.items():
        parts = {key: value for unit, value in units.items() for key in called(_UNITS[unit])}
        own, bones = dict.fromkeys(called(_WHOLE[name]), 1.0), {}
        if not own and jaw is not None and "gape" in units and not called(_UNITS["gape"]):
            x, y, z = (_JAW * units["gape"] * skeleton.rotations[jaw, 0]).tolist()
            bones[skeleton.names[jaw]] = BonePose((x, y, z))
        if own or parts or bones:
            library[name] = Expression(own or parts, bones)
    library |= stated or {}
    for name, mix in _COMPOSITES.items():
        if name not in library and next(iter(mix)) in library:
            library[name] = Expression(mix={part: share for part, share in mix.items() if part in library})
    return library


def merged(libraries: Iterable[Library]) -> dict[str, Expression]:
    """Return the expressions of several bodies as one library. Each body shows the keys that it has."""
    result: dict[str, Expression] = {}
    for library in libraries:
        for name, own in library.items():
            known = result.get(name, Expression())
            parts = {**own.keys, **known.keys}, {**own.bones, **known.bones}, {**own.mix, **known.mix}
            result[name] = Expression(*parts)
    return result


def _is_path(key: str) -> bool:
    """Return whether the name has a prefix, as 'blendShape1.jawOpen' has and 'Blink.L' has not."""
    return len(key.rpartition(".")[2]) > 3


def library_of(
    keys: Collection[str], skeleton: Skeleton, own: Mapping[str, Expression], stated: Library | None = None
) -> tuple[Library, list[Diagnostic]]:
    """Lay the artist's own expressions over the found ones. Parts that the character lacks get a warning."""
    library, notes = found_expressions(keys, skeleton, stated), []
    known = {"key": keys, "bone": skeleton.index, "expression": {*library, *own}}
    for name, expression in own.items():
        kept: list[Any] = []
        for kind, parts in zip(known, (expression.keys, expression.bones, expression.mix), strict=True):
            kept.append({part: value for part, value in parts.items() if part in known[kind]})
            reason = f"the character has no such {kind}, so '{name}' does without it."
            notes += [Diagnostic("warning", part, reason) for part in parts if part not in known[kind]]
        library[name] = Expression(*kept)
    features(library, dict.fromkeys(own, np.ones(1)))  # Refuses a mix that contains itself.
    return library, notes
