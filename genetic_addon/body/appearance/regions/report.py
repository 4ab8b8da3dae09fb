"""Says what was taken for skin, hair, irises and garments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....math3d.colour import encode
from ...template import Template


def regions_report(template: Template) -> list[dict[str, Any]]:
    """Return each region as plain data. `share` is of the body's surface."""
    return [
        {
            "material": material,
            "region": name,
            "kind": region.kind,
            "colour": "#" + encode(np.array(region.colour)).tobytes().hex(),
            "share": round(region.area, 4),
        }
        for material, one in template.materials.items()
        for name, region in one.regions.items()
    ]


def regions_summary(report: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Return, by region, a line that says which materials have it."""
    places: dict[str, list[str]] = {}
    for row in report:
        amount = f"{row['share']:.0%}" if row["share"] >= 0.01 else "under 1%"
        facts = "" if row["kind"] == "paint" else f" ({row['colour']}, {amount})"
        places.setdefault(row["region"], []).append(row["material"] + facts)
    return {name: ", ".join(found) for name, found in places.items()}
