"""What someone does on a spot, moment by moment: talking in turns, watching, cheering, or just standing."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TypeAlias

import numpy as np

from ..messages import Command, EmbodiedMind, Express, Hold, LookAt
from ..navigation.journeys import chance
from ..navigation.plane import ahead
from ..record import Agent
from .spots import Spot, focus_of
from .venues import Conversation, Venue
from .zones import CHEER, CLAP, LISTEN, SEATED, SPEECH

Script: TypeAlias = Iterator[Command | float]
"""Commands, and between them the times until which the mind sleeps. The end of a journey wakes it too."""
_APPLAUSE, _APPLAUSE_EVERY = 5.5, 14.0
"""The seconds for which spectators applaud, and from one round to the next."""


class Performer(EmbodiedMind):
    """A mind that can pass the time on a spot. Unless it `gestures`, it plays only seated and named clips."""

    def __init__(self, agent: Agent, seed: int, *, gestures: bool) -> None:
        self.agent, self.time, self.gestures = agent, 0.0, gestures
        self._key, self._draws = f"{seed} {agent.id}", 0

    @property
    def here(self) -> complex:
        return complex(self.bodies.position[self.row])

    def draw(self) -> float:
        """Return this mind's next random number."""
        self._draws += 1
        return chance(self._key, self._draws)

    def habit(self, what: str) -> float:
        """Return a random number that stays the same for this person."""
        return chance(self._key, what)

    def hold(self, clip: str, spot: Spot) -> Hold:
        return Hold(SEATED.get(clip, clip), spot.seat) if spot.seat else Hold(clip * self.gestures)

    def idly(self, spot: Spot) -> LookAt:
        """Look ahead, or at something to one side."""
        turn = 2.0 * self.draw() - 1
        return LookAt(None if abs(turn) < 0.4 else self.here + 4 * complex(ahead(spot.heading + turn)))

    def mood(self) -> Express:
        moods = ("", "", "content", "content", "happy", "tired" if self.agent.age > 55 else "happy")
        return Express(moods[int(self.draw() * len(moods))], 0.3 + 0.4 * self.draw())

    def pass_time(self, venue: Venue, spot: Spot, until: float) -> Script:
        """Do the venue's activity on a spot, for at least a moment."""
        if spot.circle >= 0:
            yield from self.converse(venue.conversation(spot.circle), spot, until)
            return
        while True:
            seconds = yield from self._beat(venue, spot)
            yield min(self.time + seconds, until)
            if self.time >= until - 1e-6:
                return

    def _beat(self, venue: Venue, spot: Spot) -> Generator[Command, None, float]:
        """Give the commands for the next few seconds, and return how many those are."""
        kind, draw, seconds = venue.activity.kind, self.draw(), 3 + 4 * self.draw()
        focus = focus_of(venue.zone, np.array([spot.point])) if venue.zone else None
        look = LookAt(complex(focus[0])) if focus is not None and self.draw() < 0.8 else self.idly(spot)
        clip, face = "", self.mood()
        if kind == "clip":
            yield Hold(venue.activity.clip, spot.seat)
            return np.inf
        if kind == "cheer":
            eager = 0.25 + 0.4 * self.habit("eager")
            clip = CHEER if draw < eager else CLAP if draw < 0.88 else ""
            face = Express("happy", 0.7 + 0.3 * self.draw())
        elif kind == "watch":
            late = 1.2 * self.habit("late") + _APPLAUSE_EVERY * chance(venue.name, "applause")
            lap, into = divmod(self.time - late + 1e-3, _APPLAUSE_EVERY)
            if into < _APPLAUSE and (zeal := chance(self._key, int(lap), "zeal")) < 0.8:
                clip, seconds = CHEER if zeal < 0.15 else CLAP, _APPLAUSE - into
                face = Express("happy", 0.9 - zeal / 2)
            else:
                clip, seconds = LISTEN * (self.habit("stance") < 0.35), min(seconds, _APPLAUSE_EVERY - into)
        elif kind == "browse":
            clip = SPEECH[0] if draw < 0.25 else LISTEN if draw < 0.6 else ""
        elif kind == "talk" and venue.zone:  # Alone, as a stallholder is, one talks to whoever is there.
            clip = SPEECH[0] if draw < 0.4 else "Trade" if draw < 0.6 and focus is not None else LISTEN
        yield from (self.hold(clip, spot), look, face)
        return max(seconds, 0.3)

    def converse(self, talk: Conversation, spot: Spot, until: float) -> Script:
        """Take turns with the others of a group, and look at whoever speaks."""
        if self.row not in talk.present:
            talk.present.append(self.row)
        turn = None
        while True:
            speaker, position = talk.at(self.time), self.bodies.position
            if turn != (speaker, talk.turns):
                turn, others = (speaker, talk.turns), [row for row in talk.present if row != self.row]
                if speaker == self.row:
                    yield self.hold(SPEECH[self.draw() < 0.25], spot)
                    yield LookAt(complex(position[others[int(self.draw() * len(others))]]))
                    yield Express("happy" if self.draw() < 0.5 else "content", 0.3 + 0.3 * self.draw())
                elif speaker >= 0:
                    yield self.hold(LISTEN * (self.draw() < 0.25 + 0.6 * self.habit("stance")), spot)
                    yield LookAt(complex(position[speaker]))
                    yield Express("happy" if self.draw() < 0.5 else "content", 0.3 + 0.6 * self.draw())
                else:
                    yield from (self.hold("", spot), self.idly(spot))
            # Listeners notice a new speaker each in their own time.
            yield min(talk.until + 0.5 * self.draw() * (speaker != self.row), until)
            if self.time >= until - 1e-6:
                talk.present.remove(self.row)
                return
