"""Reading text files as editors, Windows and spreadsheets really save them."""

from __future__ import annotations

import re
from pathlib import Path

from charset_normalizer import from_bytes

from ...diagnostics import GeneticError, warn

LARGEST_TEXT = 1 << 30
"""The size limit of a text file, in bytes."""
_PREFERRED = {"utf_8": 3, "cp1252": 2, "latin_1": 1}
"""Ranks among the encodings that fit, since the library's own would read a short UTF-8 table as Chinese.
Latin-1 takes the five bytes that Windows-1252 leaves undefined."""
_ENCODINGS = [*_PREFERRED, "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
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
    if text is None:
        raise GeneticError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    text = text.rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if strict and "\0" in text:
        lines = text.partition("\0")[0].split("\n")
        raise GeneticError(
            f"{path} has a null character (NUL) in line {len(lines)}, column {len(lines[-1]) + 1}, so it is "
            "not a text file. Remove the character, or save the file as plain text in UTF-8."
        )
    return text


def decoded(data: bytes, origin: Path) -> str | None:
    """Return the text of these bytes, or None if no encoding fits. `origin` names them in a warning."""
    # Only the start is scored, with a threshold that lets any text through, but not a run of nulls.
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
