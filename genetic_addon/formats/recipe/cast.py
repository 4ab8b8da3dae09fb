"""The `cast` table of a recipe, which corrects the sexes and ages that a source was taken to show."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...body.cast.limits import bodies_of, corrected, with_bodies
from ...body.species import Species
from ...genetics.genes import SEXES, Option
from ..text.tables import Table

_KEYS = ("sex", "children", "clothed")


def cast_from_data(data: Mapping[str, Any], species: Species) -> Species:
    """Return the species with the keys of [cast] applied to every body, and those of [cast.NAME] to one."""
    bodies = bodies_of(species)
    common = Table(data.get("cast", {}), "[cast]", (*_KEYS, *(body.name for body in bodies)))
    return with_bodies(species, (_body(body, common) for body in bodies))


def _body(body: Option, common: Table) -> Option:
    own = common.table(body.name, _KEYS)
    sex = own.word("sex", common.word("sex", None, (*SEXES, "both")), (*SEXES, "both"))
    children, clothed = (own.boolean(key, common.boolean(key, None)) for key in ("children", "clothed"))
    return corrected(body, tuple(one for one in SEXES if one == sex) if sex else None, children, clothed)
