"""Decides what one face takes from another, allowing for their sexes and for their styles."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats, smoothstep
from ....math3d.vectors import norms
from ...template import Template
from .chart import Match
from .features import DETAIL, FEATURES, feature_shares, shown_features
from .sampling import FINE
from .smoothing import closest
from .warp import REACHES

_MALENESS = {"female": -0.4, "male": 0.4}
"""Real men's and women's faces differ by most of `MALE_KEY`. All of it makes daughters look like dolls."""
_MOST_SCALE, _MOST_SHIFT = 0.06, 0.08
"""A head keeps its size and its place on the neck within this share, and this many eye spans."""
_ONE_STYLE = 0.31
"""The strain of eyes, nose and mouth is up to 0.3 between real people, and over 0.4 to a cartoon."""
_MOST_STRAIN = 0.38
"""A feature that is strained more than this was probably matched to something else, such as hair."""
_FARTHEST = 0.13
"""No face moves further than this many eye spans, as a root mean square."""
_GAUGE = 0.15
"""The length in eye spans over which strain is measured."""
_FINEST = np.array([*REACHES, 0.05]) / 3.5
"""For each level after the first, the size of the facets that it would show."""
_TELLING = np.isin(list(FEATURES), ("eyes", "nose", "mouth"))


def sex_allowance(body: Template, parent: Template) -> float:
    """Return the value of `MALE_KEY` that gives a parent's face the sex of a body. No sex lies half way."""
    return _MALENESS.get(body.sex, 0.0) - _MALENESS.get(parent.sex, 0.0)


class Allowances:
    """Measures other faces against one."""

    def __init__(self, own: Match) -> None:
        self.own, self.areas = own, own.spacing**2 / (own.spacing**2).sum()
        starts = np.arange(0, len(own.points), 3)
        ways = np.concatenate([np.eye(3), -np.eye(3)])[np.arange(len(starts)) % 6]
        ends = closest(own.points[starts] + _GAUGE * ways, own.points, 2 * _GAUGE)[0]
        long = norms(own.points[starts] - own.points[ends]) > 0.4 * _GAUGE
        self.gauges = starts[long], ends[long]
        shares = feature_shares(own.head, own.points[starts[long]])
        self.shares = shares / (shares.sum(axis=0) + 1e-9)

    def shifts(self, other: Match) -> Floats:
        """Return the (chart, 3) shifts to the other face, as it would be in this one's sex and size."""
        points, areas = self.own.points, self.areas
        shifts = other.points - points
        sex = sex_allowance(self.own.head.template, other.head.template) * other.maleness
        # A style may give both sexes one face. No more is allowed for than the faces differ.
        shifts = shifts + sex * min(1, self._size(shifts) / (self._size(sex) + 1e-9))
        arms, shift = points - areas @ points, areas @ shifts
        scale = areas @ (arms * shifts).sum(axis=1) / self._size(arms) ** 2
        excess = scale - np.clip(scale, -_MOST_SCALE, _MOST_SCALE)
        return shifts - excess * arms - (shift - shift.clip(-_MOST_SHIFT, _MOST_SHIFT))

    def strengths(self, other: Match, shifts: Floats) -> Floats:
        """Return (levels, features): how much of each level of a warp each feature takes, from 0 to 1.

        Another style passes on a little of its proportions, and none of its facets or drawn-on features.
        """
        (starts, ends), points = self.gauges, self.own.points
        gauges, changes = points[starts] - points[ends], shifts[starts] - shifts[ends]
        squares = (2 * norms(changes) / (norms(gauges) + norms(gauges + changes))) ** 2
        strains = np.sqrt(squares @ self.shares) + 1e-9
        shown = shown_features(self.own.head) & shown_features(other.head)
        apart = np.mean(strains[_TELLING & shown] if (_TELLING & shown).any() else strains) / _ONE_STYLE
        overall = min(1, apart**-2, _FARTHEST / (self._size(shifts) + 1e-9))
        strengths = DETAIL * np.minimum(overall, (_MOST_STRAIN / strains) ** 2)
        strengths[3:] *= shown * smoothstep((1.4 - apart) / 0.4)
        # A coarser mesh would print its facets on this one, unless this is too coarse to show them.
        ours, theirs = (match.facets[starts] @ self.shares for match in (self.own, other))
        coarser = np.maximum(theirs - ours, 0) * smoothstep(2.5 - ours / FINE)
        strengths[1:] /= 1 + (coarser / _FINEST[:, None]) ** 4
        return strengths

    def _size(self, vectors: Floats) -> float:
        return float(np.sqrt(self.areas @ (vectors**2).sum(axis=1)))
