"""Carrying out what minds command, and keeping the log of it."""

from __future__ import annotations

import math
from dataclasses import replace

from ..diagnostics import Diagnostic, GeneticError
from ..wording import suggestion
from .behaviours import Behaviour, PluggedBehaviours
from .messages import (
    Command,
    Express,
    Face,
    Gesture,
    GoTo,
    Hold,
    Log,
    LookAt,
    Perform,
    Plug,
    Stop,
    Travel,
    Unplug,
    Wander,
)
from .navigation.journeys import Journey, Outcome, along_path, chance, to_place, to_stand, way_out
from .navigation.path_following import PathFollower
from .navigation.plane import direction
from .record import Act, Event, Feeling, Glance, Seat


class Commands:
    def __init__(self, follower: PathFollower) -> None:
        self._follower, self._world, self._bodies = follower, follower.world, follower.bodies
        self._rows = {agent.id: row for row, agent in enumerate(follower.agents)}
        self.behaviours = PluggedBehaviours()
        self.events: list[list[Event]] = [[] for _ in follower.agents]
        self.feelings: list[list[Feeling]] = [[] for _ in follower.agents]
        self.glances: dict[int, list[Glance]] = {}
        self._gestures: list[list[Act]] = [[] for _ in follower.agents]
        self._acts: list[list[Act]] = [[] for _ in follower.agents]
        self.notes: dict[Diagnostic, None] = {}
        """The keys are the warnings so far, each once and in order."""

    def obey(self, agent: int, command: Command) -> None:
        follower, time = self._follower, self._follower.time
        match command:
            case Log(action, details):
                self.events[agent].append(Event(time, action, dict(details)))
            case Express(expression, intensity):
                intensity = self._number(agent, command, intensity)
                self.feelings[agent].append(Feeling(time, expression, intensity))
            case GoTo():
                self._leave(agent)
                self._go(agent, command)
            case Wander(hurry):
                self._leave(agent)
                here = self._bodies.position[agent]
                follower.wander(agent, Journey("wander", "", [], self._hurry(agent, command, hurry), here))
            case Stop():
                self._stay(agent)
            case Perform(clip, prop):
                self._perform(agent, clip, prop)
            case Travel(journey):
                self._leave(agent)
                follower.begin(agent, journey)
            case Hold(clip, seat):
                self._perform(agent, clip, "", seat)
            case Gesture(clip, seconds):
                self._gestures[agent].append(Act(time, time + seconds, clip, upper=True))
            case LookAt(point):
                glance = Glance(time, None if point is None else (float(point.real), float(point.imag)))
                self.glances.setdefault(agent, []).append(glance)
            case Face(target):
                self._face(agent, target)
            case Plug(Behaviour() as behaviour, weight):
                self._end_act(agent)
                self.behaviours.plug(agent, behaviour, self._number(agent, command, weight))
                self._bodies.awake[agent], follower.on_stand[agent] = True, False
            case Unplug(behaviour):
                self.behaviours.unplug(agent, behaviour)
            case _:
                raise GeneticError(
                    f"The mind of {follower.agents[agent].name} gave {command!r}, which is no command. "
                    "Give GoTo, Wander, Face, Stop, Perform, Express, Log, Plug with a behaviour, or Unplug."
                )

    def note_end(self, agent: int, outcome: Outcome, target: str) -> None:
        """Log a journey that failed. Minds log whatever else they like."""
        if outcome != "arrived":
            self.events[agent].append(Event(self._follower.time, outcome, {"target": target}))

    def acts_until(self, end: float) -> tuple[tuple[Act, ...], ...]:
        both = (
            sorted(a + b, key=lambda act: act.start) for a, b in zip(self._acts, self._gestures, strict=True)
        )
        shown = ([act for act in acts if act.clip or act.prop] for acts in both)
        return tuple(tuple(replace(act, end=min(act.end, end)) for act in acts) for acts in shown)

    def _number(self, agent: int, command: Command, value: float) -> float:
        if not math.isfinite(value):
            name = self._follower.agents[agent].name
            raise GeneticError(f"The mind of {name} gave {command!r}. Give a number.")
        return float(value)

    def _hurry(self, agent: int, command: Command, hurry: float) -> float:
        return max(self._number(agent, command, hurry), 0.25)

    def _end_act(self, agent: int) -> None:
        if self._follower.performing[agent]:
            self._follower.performing[agent] = False
            act = self._acts[agent].pop()
            if act.start < self._follower.time:
                self._acts[agent].append(replace(act, end=self._follower.time))

    def _leave(self, agent: int) -> None:
        self._end_act(agent)
        self._follower.halt(agent)
        self._bodies.gaze[agent] = 0

    def _stay(self, agent: int) -> None:
        self._end_act(agent)
        self._follower.halt(agent)
        self.behaviours.unplug(agent)

    def _perform(self, agent: int, clip: str, prop: str, seat: Seat | None = None) -> None:
        self._stay(agent)
        acts, start = self._acts[agent], self._follower.time
        self._gestures[agent][-1:] = [
            replace(act, end=min(act.end, start)) for act in self._gestures[agent][-1:]
        ]
        if acts and acts[-1] == Act(acts[-1].start, start, clip, prop, seat):
            start = acts.pop().start
        acts.append(Act(start, math.inf, clip, prop, seat))
        self._follower.performing[agent] = True

    def _face(self, agent: int, target: str) -> None:
        places, position = self._world.scenery.places, self._bodies.position
        if target in places or target in self._rows:
            point = complex(*places[target].centre[:2]) if target in places else position[self._rows[target]]
            self._bodies.gaze[agent], self._bodies.awake[agent] = direction(point - position[agent]), True
        else:
            self._unknown(target)

    def _unknown(self, target: str) -> None:
        known = [*self._world.scenery.places, *self._world.scenery.paths]
        reason = f"a mind names it, but it is no place, path or agent. {suggestion(str(target), known)}"
        self.notes[Diagnostic("warning", str(target), reason)] = None

    def _go(self, agent: int, command: GoTo) -> None:
        follower, world, target = self._follower, self._world, command.target
        here, places = complex(self._bodies.position[agent]), world.scenery.places
        escape = way_out(world, here, self._bodies.radius[agent])
        here = escape[-1].aim if escape else here
        journey = Journey("place", target, [], self._hurry(agent, command, command.hurry))
        legs, reason = None, "some who are sent there can find no way to it. Open a way, or move it."
        if target in world.scenery.paths:
            side = chance(follower.seed, follower.agents[agent].id, "side")
            journey.kind, legs = "path", along_path(world, here, target, side)
        elif target in places and command.stand is None:
            legs = to_place(world, here, target)
        elif target in places and command.stand in range(len(places[target].stands)):
            journey.kind, legs = "stand", to_stand(world, here, target, command.stand or 0)
        elif target in places:
            count = len(places[target].stands)
            reason = f"a mind asks for stand {command.stand}, but it has {count}, from 0."
        elif target in self._rows:
            journey.kind, journey.quarry, reason = "agent", self._rows[target], ""
            legs = follower.to_agent(agent, journey.quarry)
        else:
            reason = ""
            self._unknown(target)
        if legs:
            journey.legs = [*escape, *legs]
            follower.begin(agent, journey)
            return
        follower.ended.append((agent, "unreachable", target))
        if reason and all(note.subject != target for note in world.notes):
            self.notes[Diagnostic("warning", target, reason)] = None
