"""Carrying out what minds command, and keeping the log of it."""

from __future__ import annotations

import math
from dataclasses import replace

from ..diagnostics import Diagnostic, GeneticError
from ..wording import suggestion
from .behaviours import Behaviour, Sockets
from .messages import Command, Express, Face, GoTo, Log, Perform, Plug, Stop, Unplug, Wander
from .navigation.journeys import Journey, Outcome, along_path, chance, to_place, to_stand, way_out
from .navigation.path_following import PathFollower
from .navigation.plane import unit
from .record import Act, Event, Feeling


class Commands:
    def __init__(self, pilot: PathFollower) -> None:
        self._pilot, self._world, self._bodies = pilot, pilot.world, pilot.bodies
        self._rows = {agent.id: row for row, agent in enumerate(pilot.agents)}
        self.sockets = Sockets()
        self.events: list[list[Event]] = [[] for _ in pilot.agents]
        self.feelings: list[list[Feeling]] = [[] for _ in pilot.agents]
        self._acts: list[list[Act]] = [[] for _ in pilot.agents]
        self.notes: dict[Diagnostic, None] = {}
        """Each once, in order."""

    def obey(self, agent: int, command: Command) -> None:
        pilot, time = self._pilot, self._pilot.time
        match command:
            case Log(action, details):
                self.events[agent].append(Event(time, action, dict(details)))
            case Express(expression, intensity):
                self.feelings[agent].append(
                    Feeling(time, expression, self._number(agent, command, intensity))
                )
            case GoTo():
                self._leave(agent)
                self._go(agent, command)
            case Wander(hurry):
                self._leave(agent)
                here = self._bodies.position[agent]
                pilot.wander(agent, Journey("wander", "", [], self._hurry(agent, command, hurry), here))
            case Stop():
                self._stay(agent)
            case Perform(clip, prop):
                self._perform(agent, clip, prop)
            case Face(target):
                self._face(agent, target)
            case Plug(Behaviour() as behaviour, weight):
                self._end_act(agent)
                self.sockets.plug(agent, behaviour, self._number(agent, command, weight))
                self._bodies.awake[agent], pilot.on_stand[agent] = True, False
            case Unplug(behaviour):
                self.sockets.unplug(agent, behaviour)
            case _:
                raise GeneticError(
                    f"The mind of {pilot.agents[agent].name} gave {command!r}, which is no command. "
                    "Give GoTo, Wander, Face, Stop, Perform, Express, Log, Plug with a behaviour, or Unplug."
                )

    def note_end(self, agent: int, outcome: Outcome, target: str) -> None:
        """Minds log what they like, but a journey that fails is always logged."""
        if outcome != "arrived":
            self.events[agent].append(Event(self._pilot.time, outcome, {"target": target}))

    def acts_until(self, end: float) -> tuple[tuple[Act, ...], ...]:
        return tuple(tuple(replace(act, end=min(act.end, end)) for act in acts) for acts in self._acts)

    def _number(self, agent: int, command: Command, value: float) -> float:
        if not math.isfinite(value):
            raise GeneticError(
                f"The mind of {self._pilot.agents[agent].name} gave {command!r}. Give a number."
            )
        return float(value)

    def _hurry(self, agent: int, command: Command, hurry: float) -> float:
        return max(self._number(agent, command, hurry), 0.25)

    def _end_act(self, agent: int) -> None:
        if self._pilot.performing[agent]:
            self._pilot.performing[agent] = False
            act = self._acts[agent].pop()
            if act.start < self._pilot.time:
                self._acts[agent].append(replace(act, end=self._pilot.time))

    def _leave(self, agent: int) -> None:
        self._end_act(agent)
        self._pilot.halt(agent)
        self._bodies.gaze[agent] = 0

    def _stay(self, agent: int) -> None:
        self._end_act(agent)
        self._pilot.halt(agent)
        self.sockets.unplug(agent)

    def _perform(self, agent: int, clip: str, prop: str) -> None:
        self._stay(agent)
        acts, start = self._acts[agent], self._pilot.time
        if acts and (acts[-1].end, acts[-1].clip, acts[-1].prop) == (start, clip, prop):
            start = acts.pop().start
        acts.append(Act(start, math.inf, clip, prop))
        self._pilot.performing[agent] = True

    def _face(self, agent: int, target: str) -> None:
        places, position = self._world.scenery.places, self._bodies.position
        if target in places or target in self._rows:
            point = complex(*places[target].centre[:2]) if target in places else position[self._rows[target]]
            self._bodies.gaze[agent], self._bodies.awake[agent] = unit(point - position[agent]), True
        else:
            self._unknown(target)

    def _unknown(self, target: str) -> None:
        known = [*self._world.scenery.places, *self._world.scenery.paths]
        reason = f"a mind names it, but it is no place, path or agent. {suggestion(str(target), known)}"
        self.notes[Diagnostic("warning", str(target), reason)] = None

    def _go(self, agent: int, order: GoTo) -> None:
        pilot, world, target = self._pilot, self._world, order.target
        here, places = complex(self._bodies.position[agent]), world.scenery.places
        escape = way_out(world, here, self._bodies.radius[agent])
        here = escape[-1].aim if escape else here
        journey = Journey("place", target, [], self._hurry(agent, order, order.hurry))
        legs, reason = None, "some who are sent there can find no way to it. Open a way, or move it."
        if target in world.scenery.paths:
            side = chance(pilot.seed, pilot.agents[agent].id, "side")
            journey.kind, legs = "path", along_path(world, here, target, side)
        elif target in places and order.stand is None:
            legs = to_place(world, here, target)
        elif target in places and order.stand in range(len(places[target].stands)):
            journey.kind, legs = "stand", to_stand(world, here, target, order.stand or 0)
        elif target in places:
            reason = f"a mind asks for stand {order.stand}, but it has {len(places[target].stands)}, from 0."
        elif target in self._rows:
            journey.kind, journey.quarry, reason = "agent", self._rows[target], ""
            legs = pilot.to_agent(agent, journey.quarry)
        else:
            reason = ""
            self._unknown(target)
        if legs:
            journey.legs = [*escape, *legs]
            pilot.begin(agent, journey)
            return
        pilot.ended.append((agent, "unreachable", target))
        if reason and all(note.subject != target for note in world.notes):
            self.notes[Diagnostic("warning", target, reason)] = None
