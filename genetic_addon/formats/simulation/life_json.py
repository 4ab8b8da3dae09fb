"""Writing life.json: where every agent was and what it did, in seconds and metres with Z up."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...diagnostics import GeneticError
from ...life.record import Event, Record
from ..checksums import edit_state, with_checksum
from ..files import checksum_of
from ..text.tables import check_version

LIFE = "life.json"
FORMAT = 1


def life_json(record: Record, top: Mapping[str, Any], traits: Callable[[str], Mapping[str, Any]]) -> bytes:
    """Encode a record, a line for each agent. `top` says how it was made; `traits` adds keys by agent id."""
    tracks, lines = record.tracks, []
    for row, agent in enumerate(record.agents):
        headings = (np.degrees(tracks.headings[:, row]).round() + 180) % 360 - 180
        acts = record.acts[row]
        entry = {
            **{key: getattr(agent, key) for key in ("id", "name", "sex", "age", "family", "radius", "speed")},
            **traits(agent.id),
            "track": (np.column_stack([tracks.times, tracks.positions[:, row]]).round(3) + 0.0).tolist(),
            "headings": headings.astype(int).tolist(),
            "events": [_event(event) for event in record.events[row]],
            "acts": [[act.start, round(act.end, 3), act.clip, act.prop] for act in acts if not act.upper],
            "gestures": [[act.start, round(act.end, 3), act.clip] for act in acts if act.upper],
            "feelings": [[f.time, f.expression, round(f.intensity, 2)] for f in record.feelings[row]],
        }
        try:
            lines.append(_compact(entry))
        except (TypeError, ValueError) as error:
            problem = f"The log of {agent.name} is not plain data ({error})."
            raise GeneticError(f"{problem} Log JSON values.") from error
    head = _compact({"format": FORMAT, **top})[:-1]
    body = (head + ',"agents":[\n' + ",\n".join(lines) + "\n]").encode()
    return b"".join(with_checksum([body]))


def earlier_files(folder: Path, species: str, seed: int, *, of_any_run: bool = False) -> dict[str, str]:
    """Return the checksums of an unedited life.json of this crowd, and of the files that came with it."""
    path = folder / LIFE
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        head = _head(path)
        check_version(head, FORMAT, str(path))
        if (of_any_run or (head["species"], head["seed"]) == (species, seed)) and edit_state(
            path
        ) == "unedited":
            return {**head.get("files", {}), LIFE: checksum_of(path)}
    return {}


def _event(event: Event) -> dict[str, Any]:
    """Return an event as data. The time and the action come first, and no detail takes their place."""
    own = {"time": event.time, "action": event.action}
    return {**own, **event.details, **own}


def _head(path: Path) -> Any:
    with path.open("rb") as lines:
        return json.loads(lines.readline() + b"]}")


def _compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
