"""The files that a crowd is made of, each as an order that any process with the press can fill."""

from __future__ import annotations

import json
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..errors import GeneticError
from ..formats.crowd_folder import Stage
from ..formats.crowd_listing import Receipt, seal
from ..motion.constraints import Solution
from .glb import glb_character
from .press import Press, Pressed


class WorkerError(GeneticError):
    """The input may be good, but those who were to do the work could not."""


@dataclass(frozen=True, slots=True)
class Order:
    name: str
    """The file's path from the folder."""
    digest: str
    """Changes whenever the file would."""
    index: int | None = None
    """Of its character in the press, if it has one."""
    make: Callable[[], bytes | bytearray] | None = None
    """For a file that is not the press's, and so is never sent to a worker."""


@dataclass(frozen=True)
class Made:
    """A file on the stage."""

    order: Order
    receipt: Receipt
    unmet: Sequence[Solution]
    """Its takes that fall short."""


Making: TypeAlias = Generator[Made | None, None, None]
"""Files as they are made, in any order, and None while waiting. Closing it ends the work."""


def orders_of(press: Press) -> list[Order]:
    shared = [Order(path, press.shared_digest(path)) for path in press.shared]
    return shared + [Order(name, press.digest(index), index) for index, name in enumerate(press.files)]


def pressed(press: Press, order: Order) -> Pressed:
    """Its data is valid until the next is pressed."""
    if order.index is None:
        return Pressed(order.make() if order.make else press.shared_file(order.name), {}, ())
    result = (
        glb_character(press, order.index) if order.name.endswith(".glb") else press.character(order.index)
    )
    unmet = [solution for solution in result.solutions if solution.unmet]
    return Pressed(result.data, {"file": order.name, **result.entry}, unmet)


def set_aside(press: Press, order: Order) -> Pressed:
    """With data of its own."""
    result = pressed(press, order)
    return Pressed(bytes(result.data), result.entry, result.solutions)


def staged(stage: Stage, order: Order, result: Pressed) -> Made:
    name, checksum = stage.write([result.data])
    entry = json.dumps(result.entry)
    return Made(
        order, Receipt(order.name, checksum, seal(order.digest, entry), entry, name), result.solutions
    )


def made_here(press: Press, orders: Sequence[Order], stage: Stage) -> Making:
    for order in orders:
        yield staged(stage, order, pressed(press, order))
