"""What an agent did in a bake, as the data that its rig keeps, so that a later run can repeat it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from ...diagnostics import GeneticError
from ...life.record import Act, Feeling, Glance, Recording
from ..text.tables import check_version

RECORDING = "genetic_recording"
FORMAT = 1
_LEAD = 3.0
"""What ends so many seconds before the bake no longer shows in it."""


def recording_to_data(recording: Recording) -> dict[str, Any]:
    first, last = recording.track[[0, -1], 0].tolist()

    def showing(changes: tuple[Feeling, ...] | tuple[Glance, ...]) -> list[tuple[Any, ...]]:
        earlier = max(sum(one.time < first - _LEAD for one in changes) - 1, 0)
        return [astuple(one) for one in changes[earlier:] if one.time <= last + _LEAD]

    acts = [astuple(act) for act in recording.acts if act.end > first and act.start < last]
    doings = {"acts": acts, "feelings": showing(recording.feelings), "glances": showing(recording.glances)}
    return {"format": FORMAT, "track": recording.track.ravel().tolist(), "doings": json.dumps(doings)}


def recording_from_data(data: Mapping[str, Any], name: str) -> Recording:
    """Read the recording that is stored on the rig of this name."""
    try:
        check_version({"format": data["format"]}, FORMAT, f"The recording of '{name}'")
        track, doings = np.array(data["track"], float).reshape(-1, 5), json.loads(data["doings"])
        if len(track) < 2 or not np.isfinite(track).all() or (np.diff(track[:, 0]) <= 0).any():
            raise ValueError("no track")
        acts = (Act(*act) for act in doings["acts"])
        acts = (replace(act, seat=act.seat and (act.seat[0], act.seat[1], act.seat[2])) for act in acts)
        glances = (Glance(time, point and tuple(point)) for time, point in doings["glances"])
        return Recording(
            track, tuple(acts), tuple(Feeling(*one) for one in doings["feelings"]), tuple(glances)
        )
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise GeneticError(f"The recording of '{name}' is damaged. Unpin it, and simulate again.") from error
