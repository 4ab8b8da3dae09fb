"""Scoring how well a manner of acting suits a personality, from the five OCEAN traits through ten facets."""

from __future__ import annotations

import math
from collections.abc import Mapping

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
FACETS = {
    "temptation": ("neuroticism", 1),
    "gregariousness": ("extraversion", 1),
    "assertiveness": ("extraversion", 1),
    "excitement": ("extraversion", 1),
    "familiarity": ("openness", -1),
    "straightforwardness": ("agreeableness", 1),
    "altruism": ("agreeableness", 1),
    "compliance": ("agreeableness", 1),
    "modesty": ("agreeableness", 1),
    "correctness": ("conscientiousness", 1),
}
"""Each facet has its trait in the five-factor model, and the sign with which it follows it."""


def utility(traits: Mapping[str, float], facets: Mapping[str, float]) -> float:
    """Return 1 less the root mean square gap between a person's facets and a manner's.

    It is a distance, because under a dot product the extreme manner always beats the mild one of its kind.
    """
    gaps = (sign * traits[trait] - facets.get(facet, 0.0) for facet, (trait, sign) in FACETS.items())
    return 1 - math.hypot(*gaps) / math.sqrt(len(FACETS))
