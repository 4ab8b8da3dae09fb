"""Sorts shape keys into traits by their names: left and right go together, and opposites at the two ends."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..wardrobe.roles import sideless
from ..words import meaning, vocabulary

_PLAIN_OPPOSITES = (
    "decr:incr dec:inc decrease:increase min:max minus:plus neg:pos negative:positive less:more"
)
_TELLING_OPPOSITES = (
    "down:up in:out concave:convex small:big small:large smaller:bigger smaller:larger narrow:wide "
    "narrower:wider short:long short:tall shorter:longer shorter:taller thin:thick thin:fat thin:full "
    "thin:heavy skinny:fat slim:fat light:heavy low:high lower:higher back:forward backward:forward "
    "back:front shallow:deep weak:strong flat:pointed close:far"
)
_OPPOSITES = [pair.split(":") for pair in f"{_PLAIN_OPPOSITES} {_TELLING_OPPOSITES}".split()]
_NOISE = vocabulary("measure morph shape key target blendshape")

_FEATURES = {
    "ancestry": vocabulary("ancestry ethnicity ethnic race african asian caucasian european"),
    "brows": vocabulary("brow eyebrow"),
    "eyes": vocabulary("eye eyelid lid iris pupil"),
    "nose": vocabulary("nose nostril snout muzzle beak"),
    "mouth": vocabulary("mouth lip philtrum teeth"),
    "ears": vocabulary("ear earlobe"),
    "cheeks": vocabulary("cheek cheekbone"),
    "jaw": vocabulary("jaw chin jowl"),
    "forehead": vocabulary("forehead temple"),
    "neck": vocabulary("neck throat"),
    "head": vocabulary("head face skull cranium"),
    "hands": vocabulary("hand finger thumb paw"),
    "feet": vocabulary("foot feet toe hoof"),
    "arms": vocabulary("arm upperarm lowerarm forearm elbow wrist bicep"),
    "legs": vocabulary("leg upperleg lowerleg thigh calf calves knee shin ankle"),
    "torso": vocabulary("torso chest bust breast waist hip shoulder belly stomach back buttock glute pelvis"),
    "tail": vocabulary("tail"),
    "wings": vocabulary("wing"),
    "size": vocabulary("height tall stature size scale"),
    "build": vocabulary("body weight fat fatness heavy thin skinny muscle muscular build mass"),
}
_ALTERNATIVES = vocabulary(
    "oval round square triangular invertedtriangular rectangular diamond heart oblong hourglass pear apple "
    "ectomorph mesomorph endomorph"
)


@dataclass(frozen=True)
class Trait:
    words: tuple[str, ...]
    more: tuple[str, ...]
    """The keys of the upper end."""
    less: tuple[str, ...] = ()
    labels: tuple[str, str] = ("none", "full")

    @property
    def feature(self) -> str:
        """The feature of the first word that names one (`ear_wing` is no wing), or empty."""
        features = [meaning(word, _FEATURES) for word in self.words] + [meaning(self.labels[1], _FEATURES)]
        specific = [feature for feature in features if feature not in ("", "size", "build")]
        if specific:
            return specific[0]
        vague = all(features[:-1]) or "body" in self.words
        return "size" if "size" in features and vague else "build" if "build" in features else ""

    @property
    def rivals(self) -> str:
        """A label shared by traits that exclude each other, as ancestries and head shapes do."""
        if self.less:
            return ""
        if self.feature == "ancestry":
            return "ancestry"
        rest = [word for word in self.words if word not in _ALTERNATIVES]
        return "_".join([*rest, "shape"]) if len(rest) < len(self.words) else ""


def traits(names: Iterable[str]) -> list[Trait]:
    by_words: dict[tuple[str, ...], tuple[str, ...]] = {}
    for name in names:
        own = sideless(name)
        own = tuple(word for word in own if word not in _NOISE) or own
        by_words[own] = (*by_words.get(own, ()), name)

    found: dict[tuple[str, ...], Trait] = {}
    paired: set[tuple[str, ...]] = set()
    for own, keys in by_words.items():
        for (low, high), at in ((pair, at) for at in range(len(own))[::-1] for pair in _OPPOSITES):
            opposite = (*own[:at], low, *own[at + 1 :])
            if own[at] == high and opposite in by_words and not paired & {own, opposite}:
                labels = ("less", "more") if f"{low}:{high}" in _PLAIN_OPPOSITES.split() else (low, high)
                found[own] = Trait((*own[:at], *own[at + 1 :]) or own, keys, by_words[opposite], labels)
                paired |= {own, opposite}
    return [
        found.get(own) or Trait(own, keys)
        for own, keys in by_words.items()
        if own in found or own not in paired
    ]
