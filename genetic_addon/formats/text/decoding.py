"""Text files: read as people, Windows and spreadsheets really save them, and names made safe for SVG."""

from __future__ import annotations

import html
import re
from pathlib import Path

from charset_normalizer import from_bytes

from ...diagnostics import GeneticError, warn

LARGEST_TEXT = 1 << 30
"""Bytes."""
_ENCODINGS = [
    "utf_8",
    "cp1252",
    "latin_1",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
]
_PREFERRED = {"utf_8": 3, "cp1252": 2, "latin_1": 1}
"""The library ranks what fits by its likeness to prose, and would read a short UTF-8 table as Chinese."""
_NAME = re.compile(r"""[^\0- ,;|="'\[\]{}]*""")


def read_text(path: Path, *, strict: bool = True) -> str:
    """Return a file's text with plain line ends. It may be in UTF-8, UTF-16, UTF-32 or Windows-1252.

    Without `strict`, the text may hold null characters, as a file that is padded with them does.
    """
    try:
        if path.stat().st_size > LARGEST_TEXT:
            raise GeneticError(f"{path} is larger than {LARGEST_TEXT >> 30} GB. Give a smaller file.")
        if not path.is_file():
            raise GeneticError(f"{path} is not a file. Give the path of a file.")
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise GeneticError(f"{path} does not exist. Check the path.") from error
    except OSError as error:
        raise GeneticError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
    text = decoded(data, path)
    if text is None or (strict and "\0" in text):
        raise GeneticError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    return text.rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def svg_text(text: str) -> str:
    """Safe between tags and in attributes. XML cannot hold control characters at all."""
    return html.escape("".join(filter(str.isprintable, text)))


def decoded(data: bytes, origin: Path) -> str | None:
    """Return the text of these bytes, or None if no encoding fits. `origin` names them in a warning."""
    matches = from_bytes(
        data, steps=1, chunk_size=200, threshold=2.5, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    match = max(matches, key=lambda match: _PREFERRED.get(match.encoding, 0), default=None)
    if match is None:
        return None
    text = str(match).lstrip("\ufeff")
    if not match.encoding.startswith("utf") and "\0" not in text.rstrip("\0"):
        name = next((word[0] for word in _NAME.finditer(text) if not word[0].isascii()), "")
        warn(
            f"{origin} is not UTF-8, so it was read as Windows-1252, which gives {name[:40]!r}. "
            "If that is garbled, save the file as UTF-8."
        )
    return text
