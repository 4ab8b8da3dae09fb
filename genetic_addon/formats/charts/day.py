"""day.svg: who does what, as a line for each agent and as numbers over time."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, product

import numpy as np

from ...life.record import Event
from ...life.village.diary import clock
from .svg import document, label, svg_text

MOST_ROWS = 200
_LEFT, _WIDE, _LEGEND, _TOP, _AREA = 200, 960, 170, 56, 200
_SAMPLES = 240
_PALETTE = (
    *("#2b3a67", "#e69f00", "#56b4e9", "#009e73", "#d55e00", "#cc79a7", "#f0e442", "#0072b2"),
    *("#8c564b", "#7b3294", "#a6d96a", "#b2182b", "#80cdc1", "#fdbf9f", "#666666", "#b8a9e0"),
)
_IDLE = "#eeeeee"
_CHANNEL_WEIGHTS = (1.5, 2, 1)
"""How well the eye tells apart shades of red, green and blue."""
_LINE = 12
"""The height that a name needs."""
Row = tuple[str, str, Sequence[Event]]
"""A name, a role and the events."""


def day_chart(lives: Sequence[Row], hour: float, seconds: float) -> str:
    seconds = max(seconds, 1.0)
    totals: Counter[str] = Counter()
    for life in lives:
        for action, start, end in _spans(life, seconds):
            totals[action] += round(end - start)
    colours = {action: colour for (action, _), colour in zip(totals.most_common(), _colours(), strict=False)}
    rows = sorted(lives, key=lambda life: life[1])[:: math.ceil(len(lives) / MOST_ROWS) or 1]
    high = min(max(600 // max(len(rows), 1), 3), 16)
    body, y = list(_areas(lives, colours, seconds)), _TOP + _AREA + 30
    for role, group in groupby(rows, key=lambda life: life[1]):
        body.append(label(8, y + 11, role) if high >= _LINE else label(_LEFT - 8, y + 10, role, "end"))
        top = y
        for life in group:
            body += _row(life, colours, seconds, y, high)
            if high >= _LINE:
                body.append(label(_LEFT - 8, y + 11, life[0], "end"))
            y += high
        y = max(y, top + _LINE) + 6
    step = next((m for m in (1, 2, 5, 10, 30, 60, 120, 360) if seconds / 60 / m <= 13), 1440) * 60
    for time in np.arange(-hour * 3600 % step, seconds + 0.5, step).tolist():
        x = _LEFT + _WIDE * time / seconds
        body.append(f'<path d="M{x:.1f} {_TOP}V{y}" stroke="black" stroke-opacity="0.15"/>')
        body += [label(x, level, clock(hour, time), "middle") for level in (_TOP + _AREA + 18, y + 14)]
    for rank, (action, colour) in enumerate((*colours.items(), ("walking, waiting", _IDLE))):
        body.append(_box(_LEFT + _WIDE + 24, _TOP + 18 * rank, 12, 12, colour))
        body.append(label(_LEFT + _WIDE + 42, _TOP + 18 * rank + 11, action))
    shown = f", {len(rows)} of them in rows" if len(rows) < len(lives) else ""
    width, height = _LEFT + _WIDE + _LEGEND, max(y + 30, _TOP + 18 * len(colours) + 36)
    title = label(_LEFT, 32, f"Who does what: {len(lives):,} villagers{shown}")
    return document(width, height, [_box(0, 0, width, height, "white"), title, *body])


def _spans(life: Row, seconds: float) -> Iterator[tuple[str, float, float]]:
    for event in life[2]:
        if "seconds" in event.details and event.time < seconds:
            yield event.action, event.time, min(event.time + event.details["seconds"], seconds)


def _colours() -> Iterator[str]:
    """Yield the palette, and after it always the colour that is furthest from all before it."""
    yield from _PALETTE
    grid = np.array(list(product(range(45, 230, 20), repeat=3)))
    used = [tuple(bytes.fromhex(colour[1:])) for colour in (*_PALETTE, _IDLE)]
    gaps = np.linalg.norm((grid[:, None] - used) * _CHANNEL_WEIGHTS, axis=2).min(axis=1)
    while True:
        furthest = grid[gaps.argmax()]
        yield "#" + bytes(furthest.tolist()).hex()
        gaps = np.minimum(gaps, np.linalg.norm((grid - furthest) * _CHANNEL_WEIGHTS, axis=1))


def _areas(lives: Sequence[Row], colours: Mapping[str, str], seconds: float) -> Iterator[str]:
    counts = {action: np.zeros(_SAMPLES + 1) for action in colours}
    for life in lives:
        for action, start, end in _spans(life, seconds):
            last = _SAMPLES + 1 if end >= seconds else math.ceil(end / seconds * _SAMPLES)
            counts[action][math.ceil(start / seconds * _SAMPLES) : last] += 1
    across, floor = np.linspace(_LEFT, _LEFT + _WIDE, _SAMPLES + 1), _TOP + _AREA
    yield _box(_LEFT, _TOP, _WIDE, _AREA, _IDLE)
    yield label(_LEFT - 8, _TOP + 10, f"{len(lives):,}", "end")
    yield label(_LEFT - 8, _TOP + _AREA, "0", "end")
    # Each reaches down to the floor, and the lower ones are painted over it.
    for action, stacked in reversed(list(zip(counts, accumulate(counts.values()), strict=True))):
        heights = floor - stacked * _AREA / len(lives)
        outline = (*zip(across, heights, strict=True), (across[-1], floor), (_LEFT, floor))
        points = " ".join(f"{x:.0f},{round(y, 1):g}" for x, y in outline)
        title = f"<title>{svg_text(action)}</title>"
        yield f'<polygon points="{points}" fill="{colours[action]}">{title}</polygon>'


def _row(life: Row, colours: Mapping[str, str], seconds: float, y: int, high: int) -> Iterator[str]:
    yield f'<g stroke-width="{high}"><title>{svg_text(life[0])}</title>'
    yield _box(_LEFT, y, _WIDE, high, _IDLE)
    strokes: defaultdict[str, str] = defaultdict(str)
    for action, start, end in _spans(life, seconds):
        left, right = (_LEFT + _WIDE * time / seconds for time in (start, end))
        strokes[action] += f"M{left:.1f} {y + high / 2:g}H{right:.1f}"
    yield from (f'<path d="{path}" stroke="{colours[action]}"/>' for action, path in strokes.items())
    yield "</g>"


def _box(x: float, y: float, wide: float, high: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{wide:.1f}" height="{high}" fill="{colour}"/>'
