"""Reading TOML as people type it, and writing it, which the standard library cannot do."""

from __future__ import annotations

import contextlib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from ...diagnostics import GeneticError
from .tables import check_nesting

LONGEST_TOML = 1 << 24
"""The limit on a text's characters."""
# Comments and valid strings are matched first, so that nothing inside them is repaired.
_TOKEN = re.compile(
    r"""\#.*
    |"{3}(?s:\\.|[^\\])*?"{3,5} | '{3}(?s:.)*?'{3,5} | '[^'\n]*+'
    |"(?P<text>(?:[^"\\\n]|\\.)*+)"
    |"(?P<folder>[^"\n]*\\)"
    |[“”„"](?P<curly>[^"“”„\n]*+)[“”"] | [‘’‚'](?P<single>[^'‘’‚\n]*+)[‘’']
    |(?<==)[ \t\xa0]*+(?P<bare>(?i:true|false)|[-+−]?\d*[.,]?\d++(?:[ \xa0]?%)?)
        (?=[ \t\xa0]*(?:$|[\#}]|,[ \t]*[\w-]+[ \t]*=))
    |(?P<space>[\xa0\u2009\u202f\u3000]) | (?P<minus>[−–])
    """,
    re.VERBOSE | re.MULTILINE,
)
_ESCAPES = re.compile(r'(?:[^\\]|\\[btnfr"\\]|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8})*+')
_PATH = re.compile(r"(?:[A-Za-z]:|\\\\\w[\w.-]*)\\[^\\]")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_HINTS = (
    (r"^\s*\[.*\]\s*$", "Give each table once, and put quotes round a name with spaces or accents."),
    (r"^[^=]*:", "Write = between a key and its value."),
    (r"^[^=\[\]\"',{}]*$", "Begin a title or a remark with #."),
    (r"^\s*[^=\"']*(?:\w +\w|[^\0-~])[^=\"']*=", "Write a key with _ for spaces, or put quotes round it."),
    (r"=\s*$", "Give a value, or remove the line."),
    (r"=\s*(?i:yes|no|on|off)\b", "Write true or false."),
    (r"=\s*\d[\d., ]*$", "Write a number with no thousands mark or leading 0, and a list in [brackets]."),
    (r"=.*;", "Separate values with commas, write decimals with a point, and begin a remark with #."),
    (r"=\s*[^\s\d\"'\[{+-]", "Put quotes round text."),
    (r"\\", "Write paths with / or in 'single quotes'."),
    (r"", "Check the quotes, commas and brackets there and on the line before."),
)


def from_toml(text: str, origin: str) -> dict[str, Any]:
    """Parse TOML, allowing curly quotes, `True`, `0,5`, `.5`, `5%` or `"C:\\crowds"`."""
    if len(text) > LONGEST_TOML:
        raise GeneticError(f"{origin} is longer than {LONGEST_TOML:,} characters. Give a shorter text.")
    try:
        data = tomllib.loads(_TOKEN.sub(_repaired, text))
    except tomllib.TOMLDecodeError as error:
        raise _explained(str(error), text, origin) from error
    except (RecursionError, ValueError) as error:
        raise GeneticError(f"{origin} is nested too deeply or holds a huge number. Correct it.") from error
    check_nesting(data, origin)
    return data


def from_setting(setting: str) -> dict[str, Any]:
    """Read one `key.path=value` of the command line as that line of a recipe would be read."""
    key, _, value = setting.partition("=")
    # A shell takes the quotes off, so what is no other TOML value is text.
    for written in (value, _value(value.strip())) if value else ():
        with contextlib.suppress(GeneticError):
            return from_toml(f"{key} = {written}", "--set")
    raise GeneticError(f"Cannot read the setting '{setting}'. Write it like mutation.level=0.1.")


def _repaired(token: re.Match[str]) -> str:
    kind = token.lastgroup
    if kind is None:
        return token[0]
    written = token[kind]
    if kind in ("space", "minus"):
        return " " if kind == "space" else "-"
    if kind == "bare":
        if _THOUSANDS.fullmatch(written):
            return token[0]
        written = re.sub(r"(?<!\d)\.", "0.", written.lower().replace(",", ".").replace("−", "-"))
        return _value(written) if written.endswith("%") else written
    escaped = kind != "single" and _ESCAPES.fullmatch(written) and not _PATH.match(written)
    return f'"{written}"' if escaped else _value(written)


def _explained(error: str, text: str, origin: str) -> GeneticError:
    lines = text.rstrip().split("\n")
    cause, _, place = error.rpartition(" (at ")
    number = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", place)) else len(lines)
    line = lines[number - 1].strip()[:200]
    hint = next(hint for pattern, hint in _HINTS if re.search(pattern, line))
    if cause.startswith("Cannot overwrite"):
        hint = "A key is given twice. Remove one."
    elif cause.startswith("Unclosed") and ";" not in line:
        hint = _HINTS[-1][1]
    return GeneticError(f"{origin}, line {number} is not valid TOML: {cause[:80]}, in `{line[:60]}`. {hint}")


def to_toml(data: Mapping[str, Any]) -> str:
    return "\n".join(_table(data, "")).lstrip() + "\n"


def _table(data: Mapping[str, Any], path: str) -> Iterator[str]:
    """Values come first: a key belongs to whichever table was opened last."""
    nested = {key: value for key, value in data.items() if _has_a_header(value, path)}
    for key, value in data.items():
        if key not in nested:
            yield f"{_key(key)} = {_value(value)}"
    for key, value in nested.items():
        inner = f"{path}.{_key(key)}" if path else _key(key)
        for member in [value] if isinstance(value, Mapping) else value:
            yield f"\n[{inner}]" if member is value else f"\n[[{inner}]]"
            yield from _table(member, inner)


def _has_a_header(value: Any, path: str) -> bool:
    if isinstance(value, list):
        return not path and bool(value) and all(isinstance(member, Mapping) for member in value)
    return isinstance(value, Mapping) and bool(value)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(key)} = {_value(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, float):
        return repr(float(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
