"""A mouth that moves while its owner talks or cheers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...genetics import keyed_random
from ...math3d.arrays import Floats, smoothstep
from ..locomotion.movement import presence
from ..record import Act

SPEAK, POUT = "speak", "pout"
"""The expressions that speech is made of: an open mouth, and rounded lips."""
_SPOKEN = ("talk", "preach")
_SHOUTED = ("cheer",)
"""An act is spoken or shouted if its name has one of these words."""
_SYLLABLE, _PHRASE = 0.21, 9
"""The seconds of a syllable, and the number of them between two chances to draw breath."""


def mouth_shapes(who: str, acts: Iterable[Act], times: Floats) -> dict[str, Floats]:
    """Return the (frames,) intensities of `SPEAK` and `POUT`, or nothing if the agent is silent."""
    talks, shouts = np.zeros((2, len(times)))
    for act in acts:
        for curve, names in ((talks, _SPOKEN), (shouts, _SHOUTED)):
            if any(name in act.clip.lower() for name in names):
                np.maximum(curve, presence(act, times, 0.3), out=curve)
    if not (talks.any() or shouts.any()):
        return {}

    def draws(counts: Floats, purpose: str) -> Floats:
        keys = keyed_random.numbered(keyed_random.label("speech", who), np.floor(counts).astype(np.int64))
        return keyed_random.uniform(keys, keyed_random.label(purpose))

    own = draws(np.zeros(1), "own")[0]
    beats = times / (_SYLLABLE * (0.9 + 0.3 * own)) + 50 * own + 0.6 * np.sin(2.3 * times) + 1
    breathes = (beats % _PHRASE < 2) & (draws(beats / _PHRASE, "breath") < 0.6)
    pulse = talks * ~breathes * np.sin(np.pi * beats) ** 2
    rounded = draws(beats, "vowel") < 0.3
    cry = shouts * smoothstep(1.4 * np.sin(1.9 * times + 9 * own) + 0.7)
    opened = pulse * (0.25 + 0.55 * draws(beats, "stress")) * np.where(rounded, 0.5, 1) + 0.08 * talks
    return {SPEAK: np.maximum(opened, cry), POUT: 0.7 * pulse * rounded}
