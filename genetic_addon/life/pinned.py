"""Bodies that keep to a given track while the others move round them: pinned agents, and seated ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..diagnostics import Diagnostic
from ..math3d.arrays import Ints
from .navigation.path_following import PathFollower
from .navigation.plane import as_points
from .navigation.start_positions import Start
from .record import Record, Recording, Tracks

_IMMOVABLE = 1e6
"""The mass of a body that gives way to nobody."""
_THROUGH = 0.6
"""Two bodies pass through each other where they are nearer than this share of their two radii."""


class Pinned:
    def __init__(self, recordings: Mapping[int, Recording], step: float) -> None:
        self.recordings, self._step = recordings, step
        self._rows = np.array(list(recordings), np.int64)
        moving = {row: one for row, one in recordings.items() if len(one.track) > 1}
        self._moving = np.array(list(moving), np.int64)
        ticks = [round(time / step) for one in moving.values() for time in one.track[[0, -1], 0]]
        self._first, self._last = min(ticks, default=0), max(ticks, default=0)
        times = np.arange(self._first, self._last + 2) * step
        self._points = np.array([as_points(one.at(times)) for one in moving.values()], complex)

    def starts(self, usual: Sequence[Start]) -> list[Start]:
        starts = list(usual)
        for row, recording in self.recordings.items():
            _, x, y, _, heading = recording.track[0].tolist()
            starts[row] = x, y, heading
        return starts

    def place(self, follower: PathFollower, tick: int) -> Ints:
        """Put the pinned bodies where they are at this tick, and return the others that are awake."""
        bodies, rows = follower.bodies, self._moving
        if not self.recordings:
            return np.flatnonzero(bodies.awake)
        bodies.awake[self._rows], follower.performing[self._rows] = False, True
        movers = np.flatnonzero(bodies.awake)
        if len(rows):
            now, then = np.clip([tick, tick + 1], self._first, self._last) - self._first
            bodies.position[rows] = self._points[:, now]
            velocity = (self._points[:, then] - self._points[:, now]) / self._step
            bodies.velocity[rows] = bodies.desired[rows] = velocity
            bodies.awake[rows], bodies.mass[rows] = np.abs(velocity) > 0.05, _IMMOVABLE
        return movers

    def next_move(self, tick: int) -> list[int]:
        """Return the next tick at which a pinned body may move, if there is one."""
        return [max(self._first, tick + 1)] if tick < self._last else []

    def laid_over(self, record: Record) -> Record:
        """Return the record with the given tracks, and with all else that a pinned agent did."""
        if not self.recordings:
            return record
        acts, feelings, glances = list(record.acts), list(record.feelings), dict(record.glances)
        for row, one in self.recordings.items():
            for tracks in filter(None, (record.tracks, record.window)):
                values = one.at(tracks.times)
                tracks.positions[:, row], tracks.headings[:, row] = values[:, :3], values[:, 3]
            if len(one.track) > 1:
                acts[row], feelings[row], glances[row] = one.acts, one.feelings, one.glances
        notes = (*record.notes, *self._clashes(record, record.window or record.tracks))
        return replace(record, acts=tuple(acts), feelings=tuple(feelings), glances=glances, notes=notes)

    def _clashes(self, record: Record, tracks: Tracks) -> list[Diagnostic]:
        """Warn of each free agent that a pinned one, who cannot give way, walks through."""
        free = np.setdiff1d(np.arange(len(record.agents)), self._moving)
        points, notes = as_points(tracks.positions), []
        radii = np.array([agent.radius for agent in record.agents])
        for row in self._moving.tolist():
            through = np.abs(points[:, free] - points[:, [row]]) < _THROUGH * (radii[free] + radii[row])
            for column in np.flatnonzero(through.any(axis=0)).tolist():
                second = tracks.times[through[:, column].argmax()] - tracks.times[0]
                reason = f"{record.agents[row].name} keeps to an earlier track, and passes through them "
                reason += f"{second:.0f} s into the bake. Send them elsewhere, or simulate both again."
                notes.append(Diagnostic("warning", record.agents[free[column]].name, reason))
        return notes
