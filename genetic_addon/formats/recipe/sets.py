"""The `sets` table of a recipe, which corrects the parts that were found to mix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...body.species import Species
from ...body.template import Template
from ...body.wardrobe.corrections import never_drawn, worn_together
from ..text.tables import Table


def sets_from_data(data: Mapping[str, Any], species: Species, template: Template) -> Species:
    """Return the species with each list in `together` as one set, and without the parts in `never`."""
    table = Table(data.get("sets", {}), "[sets]", ("together", "never"))
    for parts in table.entries("together"):
        if not (isinstance(parts, list) and len(parts) > 1 and all(isinstance(name, str) for name in parts)):
            raise table.wrong("together", 'lists of two or more parts, such as [["Trousers", "Boots"]]')
        with table.at("together"):
            species = worn_together(species, template, parts)
    for part in table.texts("never", ()):
        with table.at("never"):
            species = never_drawn(species, template, part)
    return species
