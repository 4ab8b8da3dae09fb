"""Damaged copies of sound input, for seeded property tests."""

import contextlib
import copy
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st

from genetic_addon.diagnostics import GeneticError, listening

FIXTURES = Path(__file__).parents[1] / "fixtures"
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
_ODD = (0, -1, 2, 0.5, 1e9, 1e299, 10**400, float("nan"), float("inf"), True, None, "", "x", "#fff", "\ud800")
values = st.sampled_from(
    [*_ODD, *([one] for one in _ODD), [], {}, [[]], [{}], {"x": 1}, {"x": {}}, [1, 0], [0, 0], [9, 9, 9]]
)


@contextlib.contextmanager
def read_or_refused():
    """Any other exception fails the test."""
    with contextlib.suppress(GeneticError), listening(lambda _: None):
        yield


def places(data, path=()):
    members = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, member in members:
        yield (*path, key)
        yield from places(member, (*path, key))


def changed(data, path, value):
    """With another value at one place; None removes what is there."""
    inner = data = copy.deepcopy(data)
    for key in path[:-1]:
        inner = inner[key]
    if value is None:
        del inner[path[-1]]
    else:
        inner[path[-1]] = value
    return data


def damaged_data(data):
    return st.builds(
        lambda path, value: changed(data, path, value), st.sampled_from(list(places(data))), values
    )


def damaged_text(text, letters="019e-.,;=#\"'“{}[]\\ \nx"):
    def damage(random, insert):
        start = random.randrange(len(text))
        return text[:start] + insert + text[start + random.choice((0, 1, 3, 40)) :]

    return st.builds(damage, st.randoms(use_true_random=True), st.text(letters, max_size=3))
