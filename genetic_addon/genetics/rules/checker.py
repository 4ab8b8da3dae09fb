"""Type-checks rules against a species, and compiles them for the interpreter."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from ...diagnostics import GeneticError
from ...wording import suggestion
from ..genes import SEXES, GeneSet
from ..palettes import from_code
from .syntax import COMPARISONS, Node, RuleMistake, Statement, parse

MOST_RULES = 10_000
AGGREGATES = ("min", "max", "mean", "sum")
_ARGUMENTS = {"abs": 1, "sqrt": 1, "random": 2, "rgb": 3, "count": 1}
_INDIVIDUAL_FIELDS = {"sex": "text", "group": "text", "age": "number", "generation": "number"}
_PLAIN_STEPS = {"mother": "parent", "father": "parent", "brother": "sibling", "sister": "sibling"}
_TYPES = {"real": "number", "boolean": "truth", "colour": "colour", "choice": "text"}
_WORDS = {
    "number": "a number",
    "truth": "true or false",
    "colour": "a colour",
    "text": "a word in quotes",
    "people": "relatives",
}


@dataclass(frozen=True)
class RuleError:
    """A mistake in one rule. Lines and columns count from 1."""

    line: int
    column: int
    message: str
    text: str

    def __str__(self) -> str:
        before, after = self.text[: self.column - 1][-60:], self.text[self.column - 1 :][:60]
        place = f"{before.lstrip()}>>>{after.rstrip()}"
        return f"Rule {self.line}, column {self.column}: {self.message} Here: {place}"


@dataclass(frozen=True)
class Rule:
    """Sets one gene, or the sex, wherever the condition holds and the value exists."""

    line: int
    text: str
    condition: Node | None
    target: str
    value: Node
    source: Node | None = None
    """The path to whoever the whole feature now comes from."""


@dataclass(frozen=True)
class CompiledRules:
    rules: tuple[Rule, ...]
    words: dict[str, int]
    """A number for each word that a value can be."""
    steps: frozenset[str]
    """Which kinds of relative the rules look at: parent, child or sibling."""


def check_rules(
    rules: str | Iterable[str], genes: GeneSet, groups: Collection[str] | None = None
) -> list[RuleError]:
    """The first mistake of each line. Group names are checked if `groups` is given."""
    return _compiled(rules, genes, groups)[1]


def compile_rules(rules: str | Iterable[str], genes: GeneSet, groups: Collection[str]) -> CompiledRules:
    compiled, errors = _compiled(rules, genes, groups)
    if errors:
        raise GeneticError(str(errors[0]))
    return compiled


def _compiled(
    rules: str | Iterable[str], genes: GeneSet, groups: Collection[str] | None
) -> tuple[CompiledRules, list[RuleError]]:
    lines = (rules if isinstance(rules, str) else "\n".join(rules)).splitlines()
    checker, errors = _Checker(genes, groups), []
    compiled: list[Rule] = []
    if len(lines) > MOST_RULES:
        errors.append(RuleError(MOST_RULES + 1, 1, f"There can be {MOST_RULES:,} lines at most.", ""))
    for number, line in enumerate(lines[:MOST_RULES], 1):
        try:
            if statement := parse(line):
                compiled.extend(checker.rules(statement, number, line.strip()))
        except RuleMistake as mistake:
            errors.append(RuleError(number, mistake.column, mistake.message, line))
    return CompiledRules(tuple(compiled), checker.words, frozenset(checker.steps)), errors


class _Checker:
    """Turns every literal into a `constant` node, and finds each node's type."""

    def __init__(self, genes: GeneSet, groups: Collection[str] | None) -> None:
        self._genes, self._groups = genes, groups
        options = [option.name for gene in genes for option in gene.options]
        words = dict.fromkeys([*SEXES, *options, *sorted(groups or ())])
        self.words = {word: number for number, word in enumerate(words)}
        self.steps: set[str] = set()

    def rules(self, statement: Statement, line: int, text: str) -> Iterator[Rule]:
        condition = statement.condition and self._condition(statement.condition)
        target, first = statement.target, statement.parts[0]
        if statement.verb == "from":
            path = self._as(first, "people")
            try:
                members = self._genes.named(target.text)
            except GeneticError as error:
                raise RuleMistake(target.column, str(error)) from error
            for gene in members:
                whole = gene.inherited and target.text in (gene.feature, gene.chromosome)
                value = Node("first", first.column, gene.name, (path,))
                yield Rule(line, text, condition, gene.name, value, path if whole else None)
            return
        if target.text in ("age", "group", "generation") and target.text not in self._genes:
            raise RuleMistake(target.column, f"A rule cannot set the {target.text}. Set a gene or the sex.")
        kind = self._type_of_name(target)
        if statement.verb == "in":
            value = Node("call", target.column, "clamp", self._all_as((target, *statement.parts), "number"))
        else:
            value = self._as(first, kind, target.text)
        yield Rule(line, text, condition, target.text, value)

    def _condition(self, node: Node) -> Node:
        """Check a node as a condition. Relatives count as true if there are any."""
        checked, kind = self._typed(node)
        if kind not in ("people", "truth"):
            raise RuleMistake(node.column, f"Expected a condition, but this gives {_WORDS[kind]}.")
        return Node("call", node.column, "any", (checked,)) if kind == "people" else checked

    def _all_as(self, nodes: Iterable[Node], kind: str) -> tuple[Node, ...]:
        return tuple(self._as(node, kind) for node in nodes)

    def _as(self, node: Node, wanted: str, gene: str = "") -> Node:
        known = self._values_of(gene)
        if node.kind == "text" and wanted == "text":
            if known is not None and node.text not in known:
                raise RuleMistake(
                    node.column, f"'{gene}' is never '{node.text}'. {suggestion(node.text, known)}"
                )
            return Node("constant", node.column, numbers=(self.words.setdefault(node.text, len(self.words)),))
        if node.kind == "name" and node.text not in self._genes and node.text in (known or ()):
            raise RuleMistake(node.column, f'Put the word in quotes: "{node.text}".')
        checked, kind = self._typed(node)
        if kind != wanted:
            raise RuleMistake(node.column, f"Expected {_WORDS[wanted]}, but this gives {_WORDS[kind]}.")
        return checked

    def _values_of(self, name: str) -> Collection[str] | None:
        if name in self._genes:
            return [option.name for option in self._genes[name].options]
        return {"sex": SEXES, "group": self._groups}.get(name)

    def _type_of_name(self, node: Node) -> str:
        if node.text in self._genes:
            return _TYPES[self._genes[node.text].kind]
        if node.text in _INDIVIDUAL_FIELDS:
            return _INDIVIDUAL_FIELDS[node.text]
        if node.text in self._genes.features:
            advice = f"Name one of its genes, or write: {node.text} from mother"
            raise RuleMistake(node.column, f"'{node.text}' is a feature. {advice}.")
        known = [*(gene.name for gene in self._genes), *_INDIVIDUAL_FIELDS]
        raise RuleMistake(node.column, f"There is no gene '{node.text}'. {suggestion(node.text, known)}")

    def _typed(self, node: Node) -> tuple[Node, str]:
        if node.kind in ("number", "truth"):
            return replace(node, kind="constant"), node.kind
        if node.kind == "text":
            colour = from_code(node.text) if node.text.startswith("#") else None
            if colour:
                return Node("constant", node.column, numbers=colour), "colour"
            return self._as(node, "text"), "text"
        if node.kind == "name":
            return node, self._type_of_name(node)
        if node.kind == "path":
            return replace(node, parts=tuple(self._step(step) for step in node.parts)), "people"
        if node.kind == "of":
            path, kind = self._typed(node.parts[0])[0], self._type_of_name(node)
            if [step.text for step in path.parts] == ["self"]:
                return Node("own", node.column, node.text), kind
            several = any(step.text not in ("self", "mother", "father") for step in path.parts)
            gather = "mean" if several and kind in ("number", "colour") else "first"
            return Node(gather, node.column, node.text, (path,)), kind
        return self._call(node) if node.kind == "call" else self._operator(node)

    def _step(self, step: Node) -> Node:
        if step.text == "self":
            if step.parts:
                raise RuleMistake(step.column, "'self' takes no filter. Begin the rule with 'if' instead.")
            return step
        self.steps.add(_PLAIN_STEPS.get(step.text, step.text))
        return replace(step, parts=tuple(self._condition(part) for part in step.parts))

    def _operator(self, node: Node) -> tuple[Node, str]:
        sign = node.text
        if sign in ("and", "or", "not"):
            return replace(node, parts=tuple(self._condition(part) for part in node.parts)), "truth"
        if sign in ("==", "!="):
            left, right = sorted(node.parts, key=lambda part: part.kind == "text")
            checked, kind = self._typed(left)
            if kind == "people":
                raise RuleMistake(left.column, "Relatives cannot be compared. Compare one of their genes.")
            named = left.text if left.kind in ("name", "of") else ""
            return replace(node, parts=(checked, self._as(right, kind, named))), "truth"
        if sign == "in" or sign in COMPARISONS:
            return replace(node, parts=self._all_as(node.parts, "number")), "truth"
        typed = [self._typed(part) for part in node.parts]
        for part, (_, kind) in zip(node.parts, typed, strict=True):
            if kind not in ("number", "colour"):
                raise RuleMistake(part.column, f"'{sign}' needs numbers or colours, not {_WORDS[kind]}.")
        kind = "colour" if any(kind == "colour" for _, kind in typed) else "number"
        return replace(node, parts=tuple(checked for checked, _ in typed)), kind

    def _call(self, node: Node) -> tuple[Node, str]:
        name, parts = node.text, node.parts
        if name not in (known := (*AGGREGATES, *_ARGUMENTS)):
            raise RuleMistake(node.column, f"There is no function '{name}'. {suggestion(name, known)}")
        if name in AGGREGATES and len(parts) == 1:
            checked, kind = self._typed(parts[0])
            if checked.kind not in ("mean", "first") or kind not in ("number", "colour"):
                example = f"{name}(a, b) or {name}(sibling.height)"
                raise RuleMistake(
                    parts[0].column, f"'{name}' takes numbers or relatives' gene, as in {example}."
                )
            return replace(checked, kind=name), kind
        wanted = _ARGUMENTS.get(name, len(parts))
        if len(parts) != wanted:
            raise RuleMistake(node.column, f"'{name}' takes {wanted} in its brackets, not {len(parts)}.")
        checked = replace(node, parts=self._all_as(parts, "people" if name == "count" else "number"))
        return checked, "colour" if name == "rgb" else "number"
