"""Parsing one line of the rule language into a tree. Nothing here knows the species."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

STEPS = ("self", "mother", "father", "parent", "child", "sibling", "brother", "sister")
COMPARISONS = ("==", "!=", "<=", ">=", "<", ">")
_KEYWORDS = ("if", "in", "from", "and", "or", "not", "true", "false")
_MOST_TOKENS = 300
_DEEPEST = 20
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+(?:\.[0-9]+)?|(?<![\w.\]])\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?%?)
    |(?P<word>[^\W\d]\w*)
    |`(?P<name>[^`]+)`
    |["“”](?P<text>[^"“”]*)["“”]
    |['‘’](?P<single>[^'‘’]*)['‘’]
    |(?P<sign>==|!=|<=|>=|\.\.|[-+*/<>=()\[\],.:])""",
    re.VERBOSE,
)


class RuleMistake(Exception):
    def __init__(self, column: int, message: str) -> None:
        super().__init__(message)
        self.column, self.message = column, message


@dataclass(frozen=True)
class Node:
    """By `kind`: a number, truth, text or name; an operator or a call, on `parts`; a step, perhaps with a
    filter; a path of steps; or `of`, the named value of those whom the path in `parts` selects."""

    kind: str
    column: int
    text: str = ""
    parts: tuple[Node, ...] = ()
    numbers: tuple[float, ...] = ()


@dataclass(frozen=True)
class Statement:
    condition: Node | None
    target: Node
    verb: str
    """It is '=' with a value, 'in' with two ends, or 'from' with a path."""
    parts: tuple[Node, ...]


def parse(line: str) -> Statement | None:
    """Parse one line. A blank line or a comment gives None."""
    tokens = _tokens(line)
    return _RuleParser(tokens).statement() if len(tokens) > 1 else None


def _tokens(line: str) -> list[Node]:
    tokens: list[Node] = []
    position = 0
    while position < len(line) and line[position] != "#":
        if line[position].isspace():
            position += 1
            continue
        match = _TOKEN.match(line, position)
        if not match:
            letter = line[position]
            unclosed = letter in "\"'`“”‘’"
            message = "This quote is never closed." if unclosed else f"{letter!r} has no meaning here."
            raise RuleMistake(position + 1, message)
        if len(tokens) == _MOST_TOKENS:
            raise RuleMistake(position + 1, "This rule is too long. Split it.")
        kind = str(match.lastgroup)
        text = match[kind]
        if kind == "word":
            kind = "sign" if text in _KEYWORDS else "step" if text in STEPS else "name"
        tokens.append(Node("text" if kind == "single" else kind, position + 1, text))
        position = match.end()
    return [*tokens, Node("end", len(line[:position].rstrip()) + 1)]


class _RuleParser:
    def __init__(self, tokens: list[Node]) -> None:
        self._tokens, self._at, self._depth = tokens, 0, 0

    def statement(self) -> Statement:
        condition = None
        if self._accept("if"):
            condition = self._expression()
            self._expect(":")
        target = self._take("name", "the name of a gene")
        parts: tuple[Node, ...]
        if verb := self._accept("="):
            parts = (self._expression(),)
        elif verb := self._accept("in"):
            parts = self._range()
        elif verb := self._accept("from"):
            parts = (self._path(),)
        else:
            raise self._unexpected("'=', 'in' or 'from'")
        self._take("end", "the end of the rule")
        return Statement(condition, target, verb.text, parts)

    def _expression(self) -> Node:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise RuleMistake(self._next.column, "This rule is nested too deeply. Simplify it.")
        node = self._chain(("or",), lambda: self._chain(("and",), self._negation))
        self._depth -= 1
        return node

    def _negation(self) -> Node:
        if sign := self._accept("not"):
            return Node("operator", sign.column, "not", (self._negation(),))
        left = self._sum()
        if sign := self._accept(*COMPARISONS):
            return Node("operator", sign.column, sign.text, (left, self._sum()))
        if sign := self._accept("in"):
            return Node("operator", sign.column, "in", (left, *self._range()))
        return left

    def _range(self) -> tuple[Node, Node]:
        low = self._sum()
        self._expect("..")
        return low, self._sum()

    def _sum(self) -> Node:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._atom))

    def _chain(self, signs: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        node = operand()
        while sign := self._accept(*signs):
            node = Node("operator", sign.column, sign.text, (node, operand()))
        return node

    def _atom(self) -> Node:
        token = self._next
        if self._accept("-"):
            minus_one = Node("number", token.column, numbers=(-1,))
            return Node("operator", token.column, "*", (minus_one, self._atom()))
        if self._accept("true", "false"):
            return Node("truth", token.column, numbers=(float(token.text == "true"),))
        if self._accept("("):
            inner = self._expression()
            self._expect(")")
            return inner
        if token.kind == "step":
            return self._path()
        if token.kind not in ("number", "text", "name"):
            raise self._unexpected("a value")
        self._at += 1
        if token.kind == "number":
            number = float(token.text.rstrip("%")) / (100 if token.text.endswith("%") else 1)
            return Node("number", token.column, numbers=(number,))
        if token.kind == "name" and self._accept("("):
            arguments = [self._expression()]
            while self._accept(","):
                arguments.append(self._expression())
            self._expect(")")
            return Node("call", token.column, token.text, tuple(arguments))
        if token.kind == "name" and self._next.kind == "sign" and self._next.text in ".[":
            raise RuleMistake(
                token.column, f"'{token.text}' is no relative. Choose from: {', '.join(STEPS)}."
            )
        return token

    def _path(self) -> Node:
        steps: list[Node] = []
        while True:
            step = self._take("step", "a gene or a relative" if steps else "a relative, such as mother")
            if self._accept("["):
                step = Node("step", step.column, step.text, (self._expression(),))
                self._expect("]")
            steps.append(step)
            path = Node("path", steps[0].column, parts=tuple(steps))
            if not self._accept("."):
                return path
            if self._next.kind == "name":
                name = self._take("name", "a gene")
                return Node("of", name.column, name.text, (path,))

    @property
    def _next(self) -> Node:
        return self._tokens[self._at]

    def _accept(self, *signs: str) -> Node | None:
        token = self._next
        if token.kind != "sign" or token.text not in signs:
            return None
        self._at += 1
        return token

    def _expect(self, sign: str) -> None:
        if not self._accept(sign):
            raise self._unexpected(f"'{sign}'")

    def _take(self, kind: str, wanted: str) -> Node:
        token = self._next
        if token.kind != kind:
            raise self._unexpected(wanted)
        self._at += 1
        return token

    def _unexpected(self, wanted: str) -> RuleMistake:
        token = self._next
        found = "the rule ends" if token.kind == "end" else f"found '{token.text}'"
        hints = {"=": " Compare with '=='.", ",": " Write decimals with a point."}
        return RuleMistake(token.column, f"Expected {wanted}, but {found}.{hints.get(token.text, '')}")
