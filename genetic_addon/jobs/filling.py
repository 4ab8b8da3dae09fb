"""Bringing a folder's files up to date: find what is wanting, see that it fits, and have it made."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence

from ..formats.crowd_folder import CrowdFolder
from ..formats.crowd_listing import SCENE
from .motion import Shortfalls
from .orders import Making, Order, made_here, pressed, set_aside, staged
from .press import Press, Pressed
from .progress import Progress, Steps

_SAMPLES = 3
"""Files of a kind that are made first, to tell how much room the rest need."""
_LISTED = 300
"""Bytes of crowd.json for a file, beside the genes."""
_A_GENE = 70


def wanted_steps(folder: CrowdFolder, press: Press, orders: Sequence[Order]) -> Steps[list[Order]]:
    """Those that are missing or outdated. Whatever is in the way is refused now, before any is written."""
    wanted = []
    for order in orders:
        yield Progress("Checking the folder")
        state = folder.survey(order.name, order.digest)
        if state == "foreign":
            folder.check_replaceable(order.name, pressed(press, order).data)
        if state != "ready":
            wanted.append(order)
    return wanted


def fill_steps(
    folder: CrowdFolder,
    press: Press,
    wanted: Sequence[Order],
    have_made: Callable[[Sequence[Order]], Making],
    shortfalls: Shortfalls,
) -> Steps[None]:
    yield Progress("Checking the room")
    samples = _sampled(folder, press, wanted)
    rest = [order for order in wanted if order.name not in samples]
    theirs = [order for order in rest if not order.make]

    def making() -> Making:
        for order in wanted:
            if order.name in samples:
                yield staged(folder.stage, order, samples.pop(order.name))
        if theirs:
            yield from have_made(theirs)
        yield from made_here(press, [order for order in rest if order.make], folder.stage)

    done = len(folder.ready)
    total = done + len(wanted)
    with contextlib.closing(making()) as files:
        yield Progress("Writing", done, total)
        for made in files:
            if made:
                folder.keep(made.receipt)
                done += 1
                if made.unmet and made.order.index is not None:
                    shortfalls.add(press.people[made.order.index].name, made.unmet)
            yield Progress("Writing", done, total)


def _sampled(folder: CrowdFolder, press: Press, wanted: Sequence[Order]) -> dict[str, Pressed]:
    """A few files, held in memory, once they show that there is room for all."""
    characters = [order for order in wanted if order.index is not None]
    shared = [order for order in wanted if order.index is None and not order.make]
    samples: dict[str, Pressed] = {}
    room = len(press.files) * (_LISTED + _A_GENE * len(press.mould.species.genes))
    for kind in (characters, shared):
        chosen = kind[len(kind) // (2 * _SAMPLES) :: len(kind) // _SAMPLES + 1]
        samples |= {order.name: set_aside(press, order) for order in chosen}
        sizes = sorted(len(samples[order.name].data) for order in chosen) or [0]
        if kind is shared:  # One image may be a thousand times another, and must not stand for them all.
            room += sum(sizes) + sizes[(len(sizes) - 1) // 2] * (len(kind) - len(chosen))
        else:
            in_scene = len(press.files) * any(order.name == SCENE for order in wanted)
            room += sum(sizes) * (len(kind) + in_scene) // len(sizes)
    if wanted:
        folder.check_room(room)
    return samples
