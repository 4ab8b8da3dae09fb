"""A crowd's files that are not the press's own: the placed scene, the preview, and a caller's extras."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..errors import GeneticError
from ..formats.crowd_listing import MANIFEST, PREVIEW, SCENE, is_inside
from ..formats.digests import digest_of
from ..formats.files import checksum_of
from ..formats.png import without_text
from ..formats.recipe import Recipe
from ..genetics import Population
from .manifest import Placement
from .orders import Order
from .press import Press
from .preview import MOST_SHOWN, preview


def overview_orders(
    press: Press,
    orders: Sequence[Order],
    population: Population,
    rows: Sequence[int],
    placements: Sequence[Placement],
    recipe: Recipe,
) -> list[Order]:
    """The files that show everyone."""
    digests, found = [order.digest for order in orders], []
    if recipe.scene:
        stands = [(index, place, math.radians(heading)) for index, (place, heading) in enumerate(placements)]
        found.append(Order(SCENE, digest_of(repr((digests, stands))), make=lambda: press.scene(stands)))
    if recipe.preview:
        shown = population.individuals([*population.founders[:MOST_SHOWN], *rows[:MOST_SHOWN]])
        digest = digest_of(repr((digests[: len(press.shared) + MOST_SHOWN], shown)))
        found.append(
            Order(PREVIEW, digest, make=lambda: without_text(preview(press.mould, population, rows)))
        )
    return found


def extra_orders(extras: Mapping[str, bytes | Path], others: Sequence[Order]) -> list[Order]:
    taken, orders = {MANIFEST, *(order.name.lower() for order in others)}, []
    for name, content in extras.items():
        if name.lower() in taken or not is_inside(name):
            raise GeneticError(f"Two files of the crowd would be called {name}. Rename that character.")
        if isinstance(content, Path):
            orders.append(Order(name, checksum_of(content), make=content.read_bytes))
        else:
            orders.append(Order(name, hashlib.sha256(content).hexdigest(), make=partial(bytes, content)))
    return orders
