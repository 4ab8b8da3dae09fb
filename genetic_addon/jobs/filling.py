"""Bringing a folder's files up to date: find what is wanting, see that it fits, and have it made."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from statistics import median_low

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
    kinds: dict[str, list[Order]] = {}
    for order in (order for order in wanted if not order.make):
        # A folder of images or clips; or else the characters, or one of their levels of detail.
        kinds.setdefault(order.name.rpartition("/")[0] or order.name.partition(".")[2], []).append(order)
    samples: dict[str, Pressed] = {}
    room = len(press.files) * (_LISTED + _A_GENE * len(press.mould.species.genes))
    for kind in kinds.values():
        chosen = kind[:: -(-len(kind) // _SAMPLES)]
        samples |= {order.name: set_aside(press, order) for order in chosen}
        sizes = [len(samples[order.name].data) for order in chosen]
        in_scene = kind[0].index is not None and any(order.name == SCENE for order in wanted)
        # The median, since one image may be a thousand times another and must not stand for them all.
        room += sum(sizes) + median_low(sizes) * (len(kind) - len(chosen) + in_scene * len(press.files))
    if wanted:
        folder.check_room(room)
    return samples
