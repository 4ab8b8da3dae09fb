"""Running checked rules on many children at once, until nothing changes.

Every value is an array of floats with a row for each individual in question: one column, or three
for a colour. Words are numbered, truth is 1 or 0, and what does not exist (an only child's brother's
height, a division by zero) is NaN, which makes a comparison false and an assignment do nothing.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Bools, Floats, Ints
from ..columns import NOBODY, Columns
from ..genes import SEXES
from ..keyed_random import Keys, label, uniform
from ..layout import GenomeLayout
from ..pedigree import Kin
from .checker import AGGREGATES, CompiledRules, Rule
from .syntax import Node

MOST_ROUNDS = 200
_RUNAWAY = 1e12
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ORDER = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_FUNCTIONS: dict[str, Callable[..., Floats | Bools]] = {
    **_ARITHMETIC,
    **_ORDER,
    "and": lambda a, b: (a == 1) & (b == 1),
    "or": lambda a, b: (a == 1) | (b == 1),
    "not": lambda a: a != 1,
    "in": lambda a, low, high: (a >= low) & (a <= high),
    "clamp": lambda a, low, high: np.fmin(np.fmax(a, low), high),
    "abs": np.abs,
    "sqrt": np.sqrt,
    "rgb": lambda *channels: np.concatenate(channels, axis=1),
}
_FOLDS: dict[str, Any] = {"min": np.minimum, "max": np.maximum, "sum": np.add, "mean": np.add}


def apply_rules(
    rules: CompiledRules,
    layout: GenomeLayout,
    columns: Columns,
    rows: Ints,
    keys: Keys,
    values: Ints,
    kin: Kin | None,
) -> Ints:
    """The children's shown `values` (children, columns) once the rules hold. Sets their sex and origins.

    The rules first run with no regard to the genes' ranges, so that one which only stops by hitting
    the end of a range is found out. Children who end up outside a range then run again within it.
    """
    run = _Run(rules, layout, columns, rows, keys, values, kin)
    with np.errstate(all="ignore"):
        run.settle(np.arange(len(rows)), bounded=False)
        run.settle(run.reset_out_of_range(), bounded=True)
    return run.finish()


@dataclass(frozen=True)
class _Scope:
    children: Ints
    """For each individual in question, which of the children the rule is running for."""
    relatives: Ints | None = None
    """The rows of the individuals in question, inside a filter. None means the children themselves."""


class _Run:
    def __init__(
        self,
        rules: CompiledRules,
        layout: GenomeLayout,
        columns: Columns,
        rows: Ints,
        keys: Keys,
        values: Ints,
        kin: Kin | None,
    ) -> None:
        self._rules, self._layout, self._columns = rules, layout, columns
        self._rows, self._keys, self._values, self._kin = rows, keys, values, kin
        self._start = {rule.target: self._stored(rule.target, rows, values) for rule in rules.rules}
        self._now = {name: value.copy() for name, value in self._start.items()}
        self._rule = rules.rules[0]

    def settle(self, children: Ints, *, bounded: bool) -> None:
        for _ in range(MOST_ROUNDS):
            if not len(children):
                return
            before = {name: value[children] for name, value in self._now.items()}
            changes = [(rule, self._assign(rule, children, bounded)) for rule in self._rules.rules]
            moved = {name: self._differs(name, before[name], self._now[name][children]) for name in before}
            restless = [rule for rule, changed in changes if (changed & moved[rule.target]).any()]
            children = children[reduce(operator.or_, moved.values())]
            if any((np.abs(value[children]) > _RUNAWAY).any() for value in self._now.values()):
                break
        if len(children):
            named = list({rule.line: f"rule {rule.line} ({rule.text})" for rule in restless}.values())
            raise GeneticError(
                f"These rules never settle: {', '.join(named[:6])}{', ...' if len(named) > 6 else ''}. "
                "Rules repeat until nothing changes, so none may keep moving a value that it depends on."
            )

    def reset_out_of_range(self) -> Ints:
        outside = np.zeros(len(self._rows), bool)
        for name, value in self._now.items():
            outside |= ((value != self._bounded(name, value)) & (value != self._start[name])).any(axis=1)
        for name, value in self._now.items():
            value[outside] = self._start[name][outside]
        return np.flatnonzero(outside)

    def finish(self) -> Ints:
        values = self._values.copy()
        for name, value in self._now.items():
            if name == "sex":
                self._columns.male[self._rows] = value[:, 0] == self._rules.words["male"]
                continue
            where = self._layout.columns[name]
            if self._layout.gene(name).kind == "choice":
                values[:, where.start] = (value == self._codes(name)).argmax(axis=1)
            else:
                values[:, where] = np.rint(value * self._layout.scale[where])
        return values

    def _assign(self, rule: Rule, children: Ints, bounded: bool) -> Bools:
        """Apply one rule to these children, and return whether it changed each."""
        self._rule, scope = rule, _Scope(children)
        old, new = self._now[rule.target][children], self._value(rule.value, scope)
        applies = np.asarray(np.isfinite(new).all(axis=1))
        if rule.condition:
            applies &= self._value(rule.condition, scope)[:, 0] == 1
        if len(codes := self._codes(rule.target)):
            applies &= (new == codes).any(axis=1)
        new = np.where(applies[:, None], self._bounded(rule.target, new) if bounded else new, old)
        self._now[rule.target][children] = new
        if rule.source:
            owners, relatives = _firsts(*self._select(rule.source, _Scope(children[applies])))
            feature = self._layout.features.index(self._layout.gene(rule.target).feature)
            self._columns.origins[self._rows[children[applies][owners]], feature] = relatives
        return self._differs(rule.target, old, new)

    def _differs(self, name: str, old: Floats, new: Floats) -> Bools:
        scale = 1.0 if name == "sex" else self._layout.scale[self._layout.columns[name].start]
        return np.asarray((np.abs(new - old) * scale > 0.25).any(axis=1))

    def _bounded(self, name: str, value: Floats) -> Floats:
        if len(self._codes(name)):
            return value
        layout, where = self._layout, self._layout.columns[name]
        scale = layout.scale[where]
        return np.clip(value, layout.low[where] / scale, layout.high[where] / scale)

    def _codes(self, name: str) -> Floats:
        """The numbers of the words that a choice gene or the sex can be. Other genes have none."""
        words = SEXES if name == "sex" else [option.name for option in self._layout.gene(name).options]
        return np.array([self._rules.words[word] for word in words], np.float64)

    def _stored(self, name: str, rows: Ints, values: Ints | None = None) -> Floats:
        """A value of these rows, out of `values` for children who are not yet in the columns."""
        layout, columns = self._layout, self._columns
        if name not in layout.columns:
            if name == "group":
                codes = [self._rules.words.get(group, -1) for group in columns.groups[rows]]
                return np.array(codes, float)[:, None]
            if name == "sex":
                return self._codes("sex")[columns.male[rows].astype(np.intp), None]
            return (columns.ages if name == "age" else columns.generations)[rows, None].astype(np.float64)
        where = layout.columns[name]
        if values is not None:
            shown = values[:, where]
        elif layout.blends[where.start]:
            shown = (columns.active[rows, where] + columns.passive[rows, where]) >> 1
        else:
            shown = columns.active[rows, where]
        return self._codes(name)[shown] if layout.gene(name).kind == "choice" else shown / layout.scale[where]

    def _value(self, node: Node, scope: _Scope) -> Floats:
        if node.kind == "constant":
            return np.full((len(scope.children), len(node.numbers)), node.numbers, np.float64)
        if node.kind == "name" and scope.relatives is not None:
            return self._stored(node.text, scope.relatives)
        if node.kind in ("name", "own"):
            now = self._now.get(node.text)
            return (self._stored(node.text, self._rows, self._values) if now is None else now)[scope.children]
        if node.kind == "first" or node.kind in AGGREGATES:
            return self._gathered(node, scope)
        if node.text in ("count", "any"):
            counts = np.bincount(self._select(node.parts[0], scope)[0], minlength=len(scope.children))
            return (counts if node.text == "count" else counts > 0)[:, None].astype(np.float64)
        parts = [self._value(part, scope) for part in node.parts]
        if node.text == "random":
            draws = uniform(self._keys[scope.children], label("rule", self._rule.text, node.column))
            return parts[0] + draws[:, None] * (parts[1] - parts[0])
        return np.asarray(_computed(node.text, parts), np.float64)

    def _gathered(self, node: Node, scope: _Scope) -> Floats:
        owners, relatives = self._select(node.parts[0], scope)
        if node.kind == "first":
            owners, relatives = _firsts(owners, relatives)
        values = self._stored(node.text, relatives)
        size = len(scope.children)
        if node.kind in ("sum", "mean"):
            # bincount adds strictly in order, which reduceat does not.
            totals = np.stack([np.bincount(owners, channel, size) for channel in values.T], axis=1)
            return totals / (np.bincount(owners, minlength=size)[:, None] if node.kind == "mean" else 1.0)
        result = np.full((size, values.shape[1]), np.nan)
        if len(owners):
            starts = np.flatnonzero(np.diff(owners, prepend=-1))
            folded = values if node.kind == "first" else _FOLDS[node.kind].reduceat(values, starts)
            result[owners[starts]] = folded
        return result

    def _select(self, path: Node, scope: _Scope) -> tuple[Ints, Ints]:
        """Pairs, in order, of an index into the scope and the row of someone whom the path reaches."""
        owners = np.arange(len(scope.children))
        own = self._rows[scope.children]
        rows = own if scope.relatives is None or path.parts[0].text == "self" else scope.relatives
        for number, step in enumerate(step for step in path.parts if step.text != "self"):
            reached, rows = self._step(step.text, rows)
            owners = owners[reached]
            if number:
                owners, rows = np.divmod(np.unique(owners * len(self._columns) + rows), len(self._columns))
            for condition in step.parts:
                passes = self._value(condition, _Scope(scope.children[owners], rows))[:, 0] == 1
                owners, rows = owners[passes], rows[passes]
        born = rows < self._rows[0]
        return owners[born], rows[born]

    def _step(self, name: str, rows: Ints) -> tuple[Ints, Ints]:
        assert self._kin is not None
        if name in ("mother", "father"):
            parents = self._columns.parents[rows, int(name == "father")]
            return np.flatnonzero(parents != NOBODY), parents[parents != NOBODY]
        if name == "parent":
            return self._kin.parents(rows)
        find = self._kin.children if name == "child" else self._kin.siblings
        owners, others = find(rows, int(self._rows[0]))
        if name in ("brother", "sister"):
            wanted = self._columns.male[others] == (name == "brother")
            return owners[wanted], others[wanted]
        return owners, others


def _firsts(owners: Ints, relatives: Ints) -> tuple[Ints, Ints]:
    first = np.diff(owners, prepend=-1) != 0
    return owners[first], relatives[first]


def _computed(name: str, parts: list[Floats]) -> Any:
    """The result of an operator or a function of plain values."""
    if name in ("==", "!="):
        # Within the rounding of an allele, so that 0.1 + 0.2 equals 0.3.
        gap = np.abs(parts[0] - parts[1]).max(axis=1, keepdims=True)
        return gap < 1e-7 if name == "==" else gap >= 1e-7
    if name in _FOLDS:
        return reduce(_FOLDS[name], parts) / (len(parts) if name == "mean" else 1)
    result = _FUNCTIONS[name](*parts)
    return np.where(np.isfinite(result), result, np.nan) if name == "/" else result
