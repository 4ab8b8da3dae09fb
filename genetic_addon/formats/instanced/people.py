"""Who each character is: its name, parents and genes, which a game reads only when it asks for them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...genetics import Population
from ...genetics.columns import NOBODY
from ...genetics.genes import SEXES
from .binary import BinaryFile


def encode_people(file: BinaryFile, population: Population, rows: Sequence[int]) -> dict[str, Any]:
    """Return the content of people.json. The characters come first, and then their parents who are none."""
    columns, layout, chosen = population.columns, population.layout, np.asarray(rows, np.intp)
    listed = np.concatenate([chosen, np.setdiff1d(columns.parents[chosen], [*rows, NOBODY])])
    numbers = dict(zip(listed.tolist(), range(len(listed)), strict=True))
    values = layout.at_age(columns.shown(layout, chosen), columns.ages[chosen]) / layout.scale
    genes = [
        {"name": gene.name, "kind": gene.kind, "column": column}
        | ({"options": [option.name for option in gene.options]} if gene.options else {})
        for gene, column in zip(layout.genes, layout.first.tolist(), strict=True)
    ]
    return {
        "ids": columns.ids[listed].tolist(),
        "names": columns.names[listed].tolist(),
        "sexes": [SEXES[male] for male in columns.male[listed].tolist()],
        "ages": columns.ages[chosen].tolist(),
        "parents": [
            [numbers[row] for row in own if row != NOBODY] for own in columns.parents[chosen].tolist()
        ],
        "genes": genes,
        "values": file.add(values),
    }
