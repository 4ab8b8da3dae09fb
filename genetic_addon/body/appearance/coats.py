"""The names of a hybrid's coat, and of the spare coats beside it, from which a herd gets its coat genes."""

from __future__ import annotations

COAT = "Hide"
"""The name of the coat's material. One that was called a coat would be taken for a garment."""
CUTOUT_COAT = "Hide_Cutout"
"""The same coat, on cards of fur or feathers."""
SPARE_COATS = {"palette": ("palette", "finish"), "pattern": ("pattern", "countershading")}
"""For each pair of spare coats, the genes that it takes wholly from one parent."""


def spare_name(trait: str, parent: str) -> str:
    """The name of a spare coat's material, which sits in a slot that no face uses."""
    return f"{COAT}_{trait.title()}_{parent.upper()}"
