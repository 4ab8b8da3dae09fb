"""Text files: read as people, Windows and spreadsheets really save them, and names made safe for SVG."""

from __future__ import annotations

import codecs
import html
from pathlib import Path

from ...diagnostics import GeneticError

LARGEST_TEXT = 1 << 30
"""Bytes."""
# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, errors: str = "strict") -> str:
    """The text with plain line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a mark.

    With `errors="replace"`, names in any other encoding are garbled rather than refused.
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
    text = decoded(data, errors)
    if text is None or (errors == "strict" and "\0" in text):
        raise GeneticError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    return (
        text.lstrip("\ufeff").rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    )


def svg_text(text: str) -> str:
    """Safe between tags and in attributes. XML cannot hold control characters at all."""
    return html.escape("".join(filter(str.isprintable, text)))


def decoded(data: bytes, errors: str = "strict") -> str | None:
    """None if no encoding fits. A UTF-8 mark is left in."""
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)][:1]
    if not encodings and b"\0" in data[:200]:
        encodings = ["utf-16-be" if data[:200:2].count(0) > data[1:200:2].count(0) else "utf-16-le"]
    for encoding in encodings or ("utf-8", "cp1252"):
        try:
            return data.decode(encoding, "strict" if encoding == "utf-8" else errors)
        except UnicodeDecodeError:
            continue
    return None
