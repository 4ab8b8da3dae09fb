"""The language of conditions and effects. It has no `or`, so that a plan can be searched backward."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

from ...diagnostics import GeneticError
from ...wording import suggestion

EMOTIONS = ("frustration", "joy", "fear")
RESERVED = ("hour", "age", "store", "not", "and", "in", "give", "take", *EMOTIONS)
STORE = "store."
_MOST_CLAUSES = 20
_NAME = r"((?:store\.)?[^\W\d]\w*)"
_NUMBER = r"(-?(?:[0-9]{1,6}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}))"


@dataclass(frozen=True)
class Condition:
    name: str
    low: float = -math.inf
    high: float = math.inf

    def holds(self, value: float) -> bool:
        """Test a value. If `low` is above `high`, the range is a stretch of hours across midnight."""
        if self.low > self.high:
            return value >= self.low or value <= self.high
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Effect:
    name: str
    verb: str
    """'add' makes or uses up; 'set' is for needs and emotions; 'move' takes, or gives if it is negative."""
    amount: float


def conditions(text: str) -> tuple[Condition, ...]:
    return tuple(map(_condition, _clauses(text)))


def effects(text: str) -> tuple[Effect, ...]:
    return tuple(map(_effect, _clauses(text)))


def _clauses(text: str) -> list[str]:
    clauses = [clause.strip() for clause in re.split(r"[;\n]|,(?![0-9])|\band\b", text) if clause.strip()]
    if len(clauses) > _MOST_CLAUSES:
        raise GeneticError(f"There are {len(clauses):,} clauses. Give at most {_MOST_CLAUSES}.")
    return clauses


def _condition(clause: str) -> Condition:
    if match := re.fullmatch(rf"(not\s+)?{_NAME}", clause):
        return Condition(match[2], high=0) if match[1] else Condition(match[2], low=1)
    if match := re.fullmatch(rf"{_NAME}\s+in\s+{_NUMBER}\s*\.\.\s*{_NUMBER}", clause):
        if float(match[2]) > float(match[3]) and match[1] != "hour":
            raise GeneticError(f"The range in '{clause}' is empty. Put the lower end first.")
        return Condition(match[1], float(match[2]), float(match[3]))
    if match := re.fullmatch(rf"{_NAME}\s*(>=|<=|==|<|>)\s*{_NUMBER}", clause):
        sign, number = match[2], float(match[3])
        low = {">=": number, "==": number, ">": math.nextafter(number, math.inf)}.get(sign, -math.inf)
        high = {"<=": number, "==": number, "<": math.nextafter(number, -math.inf)}.get(sign, math.inf)
        return Condition(match[1], low, high)
    raise GeneticError(
        f"Cannot read the condition '{clause[:60]}'. "
        "Write it like clay >= 1, fear < 0.5, not spear, or hour in 6 .. 18."
    )


def _effect(clause: str) -> Effect:
    if match := re.fullmatch(rf"{_NAME}\s*([-+]?)=\s*{_NUMBER}", clause):
        amount = float(match[3]) * (-1 if match[2] == "-" else 1)
        return Effect(match[1], "add" if match[2] else "set", amount)
    if match := re.fullmatch(rf"(give|take)\s+([0-9]{{1,6}})\s+{_NAME}", clause):
        return Effect(match[3], "move", int(match[2]) * (-1 if match[1] == "give" else 1))
    raise GeneticError(
        f"Cannot read the effect '{clause[:60]}'. "
        "Write it like pot += 1, comfort -= 0.5, hunger = 0, give 1 pot, or take 2 food."
    )


def check_names(
    clauses: Collection[Condition | Effect], goods: Collection[str], needs: Collection[str]
) -> None:
    changeable = [*goods, *needs, *EMOTIONS]
    readable = [*changeable, "hour", "age", *(STORE + good for good in goods)]
    for clause in clauses:
        known = readable if isinstance(clause, Condition) else goods if clause.verb == "move" else changeable
        if clause.name not in known:
            raise GeneticError(f"The name '{clause.name}' is unknown here. {suggestion(clause.name, known)}")
        is_good = clause.name in goods
        if is_good and isinstance(clause, Effect) and (clause.verb == "set" or clause.amount % 1):
            remedy = "Change it by a whole number, with += or -=."
            raise GeneticError(f"The good '{clause.name}' is counted. {remedy}")
