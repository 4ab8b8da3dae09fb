"""Needs and emotions. Both are closed forms in time, so a mind costs nothing while it sleeps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .institution import Need
from .language import EMOTIONS, Effect

HOUR = 3600.0
DIRE = 3.0
"""The level of a need that counts as starving."""
HALF_LIFE = 1800.0
"""The seconds in which an emotion fades to half."""
_PAST_HOURS = 100
_OVERDUE = 1.15
_TEMPER = {"frustration": "neuroticism", "joy": "extraversion", "fear": "neuroticism"}
_FACES = {"frustration": "frustrated", "joy": "happy", "fear": "afraid"}


def first_level(need: Need, rates: Mapping[str, float], hour: float) -> float:
    """Return a need's level at the start. It follows from the rates, so agents with equal rates are in step.

    All the rates count, since a few founders pass on only a few values of any one.
    """
    rate = rates[need.name]
    if need.met_at is None:
        return rate * sum(rates.values()) * _PAST_HOURS / need.hours % _OVERDUE
    return min(rate * ((hour - need.met_at) % 24) / need.hours, _OVERDUE)


class Drives:
    def __init__(
        self, needs: Mapping[str, Need], rates: Mapping[str, float], traits: Mapping[str, float], hour: float
    ) -> None:
        self._usual = {name: rates[name] / (need.hours * HOUR) for name, need in needs.items()}
        self._gains = {name: max(1 + traits[trait], 0.1) for name, trait in _TEMPER.items()}
        self._time = 0.0
        self._tiring = [name for name, need in needs.items() if need.tiring]
        self.levels = {name: first_level(need, rates, hour) for name, need in needs.items()}
        self.slopes = dict(self._usual)
        self.emotions = dict.fromkeys(EMOTIONS, 0.0)

    def advance(self, time: float) -> None:
        passed, self._time = time - self._time, time
        fading = 0.5 ** (passed / HALF_LIFE)
        self.levels = {need: max(x + self.slopes[need] * passed, 0) for need, x in self.levels.items()}
        self.emotions = {name: level * fading for name, level in self.emotions.items()}

    def during(self, effects: Iterable[Effect] = (), seconds: float = 1.0, pace: float = 1.0) -> None:
        """Set how fast the needs change, so that the effects are complete after `seconds`."""
        self.slopes = {name: slope * pace for name, slope in self._usual.items()}
        for effect in effects:
            if effect.name in self.levels and effect.verb == "set":
                self.slopes[effect.name] = (effect.amount - self.levels[effect.name]) / seconds
            elif effect.name in self.levels:
                self.slopes[effect.name] += effect.amount / seconds

    def feel(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            if effect.name in self.emotions:
                stirred = self.emotions[effect.name] + effect.amount * self._gains[effect.name]
                level = effect.amount if effect.verb == "set" else stirred
                self.emotions[effect.name] = min(max(level, 0), 1)

    def face(self) -> tuple[str, float]:
        """Return the expression to show, and its intensity in steps that are coarse enough to be seen."""
        shown = {_FACES[name]: level for name, level in self.emotions.items()}
        shown["tired"] = max((self.levels[name] for name in self._tiring), default=0) - 0.6
        shown["sad"] = max(self.levels.values(), default=0) - 1.3
        shown["content"] = 0.4 - 0.4 * max(self.levels.values(), default=0)
        name = max(shown, key=shown.__getitem__)
        intensity = min(round(shown[name] * 5) / 5 + 0.2, 1)
        if shown[name] < 0.1:
            return "", 1.0
        return "angry" if name == "frustrated" and shown[name] > 0.8 else name, round(intensity, 1)
