"""The SVG elements that the charts share."""

import html


def svg_text(text: str) -> str:
    """Escape text for use between tags or in an attribute. XML cannot hold control characters at all."""
    return html.escape("".join(filter(str.isprintable, text)))


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{svg_text(text)}</text>'


def document(width: int, height: int, elements: list[str]) -> str:
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([start, *elements, "</svg>", ""])
