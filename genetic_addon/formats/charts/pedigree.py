"""A family tree: where each member stands, the lines between them, and the whole as SVG."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...genetics import Individual
from .svg import svg_text

Point = tuple[float, float]
_COLUMN, _ROW, _MARGIN = 130, 130, 80
_SYMBOL = 18


@dataclass(frozen=True)
class Family:
    parents: tuple[str, ...]
    children: tuple[str, ...]


@dataclass(frozen=True)
class PedigreeLayout:
    places: Mapping[str, Point]
    """By id: the column, from 0 and at least 1 from any neighbour, and the row, from 0 at the top."""
    families: tuple[Family, ...]

    @property
    def size(self) -> Point:
        """The last column and the last row."""
        return max(x for x, _ in self.places.values()), max(y for _, y in self.places.values())

    def lines(self, heights: Mapping[str, float], below: float) -> list[list[Point]]:
        """Return polylines from `below` each parent to each child's height above its row, in rows."""
        above = max(heights.values())
        lines: list[list[Point]] = []
        reaches: list[tuple[float, float, float]] = []
        for family in self.families:
            parents = [self.places[id] for id in family.parents]
            children = [self.places[id] for id in family.children]
            row, gap = max(y for _, y in parents), 1 - above - below
            columns = [x for x, _ in (*parents, *children)]
            # Families whose lines would run along each other get different heights.
            crossed = sum(
                y == row and low <= max(columns) and high >= min(columns) for y, low, high in reaches
            )
            reaches.append((row, min(columns), max(columns)))
            shift = gap * 0.08 * (crossed % 4)
            bond, bar = row + below + 0.2 * gap + shift, row + below + 0.6 * gap + shift
            middle = sum(x for x, _ in parents) / len(parents)
            lines += [[(x, y + below), (x, bond), (middle, bond)] for x, y in parents]
            lines.append([(middle, bond), (middle, bar)])
            lines += [
                [(middle, bar), (x, bar), (x, y - heights[id])]
                for id, (x, y) in zip(family.children, children, strict=True)
            ]
        return lines


def pedigree_layout(people: Sequence[Individual]) -> PedigreeLayout:
    """Lay out a family tree, with couples centred over their children. Unlisted parents are left out."""
    ids = dict.fromkeys(person.id for person in people)
    parents = {person.id: tuple(id for id in person.parents if id in ids) for person in people}
    siblings: dict[tuple[str, ...], list[str]] = {}
    for id, theirs in parents.items():
        if theirs:
            siblings.setdefault(theirs, []).append(id)
    couples: dict[str, list[tuple[str, ...]]] = {id: [] for id in ids}
    for couple in siblings:
        for id in couple:
            couples[id].append(couple)
    rows = _rows(parents, siblings)
    columns: dict[str, float] = {}
    free: dict[int, float] = {}

    def place(id: str, left: float) -> float:
        """Lay out someone's household from a column on. Returns the first column to its right."""
        mates = [mate for couple in couples[id] for mate in couple if not parents[mate]]
        household = [member for member in dict.fromkeys([id, *mates]) if member not in columns]
        children = [child for couple in couples[id] for child in siblings[couple] if child not in columns]
        columns.update(dict.fromkeys(household, 0.0))
        right = left + max(len(household) - len(children), 0) / 2 * bool(children)
        for child in children:
            right = right if child in columns else place(child, right)
        under = [columns[child] for child in children]
        start = max((min(under) + max(under) - len(household) + 1) / 2, left) if under else left
        for column, member in enumerate(household):
            columns[member] = max(start + column, free.get(rows[member], 0.0))
            free[rows[member]] = columns[member] + 1
        return max(right, *(columns[member] + 1 for member in household))

    left = 0.0
    for id in sorted(ids, key=rows.__getitem__):
        if id not in columns:
            left = place(id, left)
    families = tuple(Family(couple, tuple(children)) for couple, children in siblings.items())
    return PedigreeLayout({id: (columns[id], rows[id]) for id in ids}, families)


def _rows(
    parents: Mapping[str, tuple[str, ...]], siblings: Mapping[tuple[str, ...], list[str]]
) -> dict[str, int]:
    """Give everyone a row below their parents, and whoever married in the row just above their children."""
    rows = dict.fromkeys(parents, 0)
    while late := {
        id: row
        for id, theirs in parents.items()
        if (row := max((rows[parent] + 1 for parent in theirs), default=0)) > rows[id]
    }:
        rows |= late
    lowest: dict[str, int] = {}
    for couple, children in siblings.items():
        for id in couple:
            if not parents[id]:
                lowest[id] = min(lowest.get(id, len(rows)), rows[children[0]] - 1)
    return rows | lowest


def pedigree_svg(people: Sequence[Individual], title: str) -> str:
    """Draw women as circles and men as squares, as in any pedigree. Those who are absent are hollow."""
    chart = pedigree_layout(people)

    def at(point: Point) -> Point:
        return round(_MARGIN + point[0] * _COLUMN, 1), round(_MARGIN / 2 + point[1] * _ROW, 1)

    width, height = (round(end + _MARGIN) for end in at(chart.size))
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" font-family="sans-serif" font-size="13" text-anchor="middle">',
        f"<title>{svg_text(title)}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for line in chart.lines(dict.fromkeys(chart.places, _SYMBOL / _ROW), 58 / _ROW):
        points = " ".join("{},{}".format(*at(point)) for point in line)
        svg.append(f'<polyline points="{points}" fill="none" stroke="#555" stroke-width="1.5"/>')
    for person in people:
        x, y = at(chart.places[person.id])
        female, side = person.sex == "female", 2 * _SYMBOL
        paint = f'fill="{"white" if person.absent else "#f2c98a" if female else "#9cc7de"}" stroke="#333"'
        svg += [
            f'<g id="{svg_text(person.id)}">',
            f'<circle cx="{x}" cy="{y}" r="{_SYMBOL}" {paint}/>'
            if female
            else f'<rect x="{x - _SYMBOL}" y="{y - _SYMBOL}" width="{side}" height="{side}" {paint}/>',
            f'<text x="{x}" y="{y + 35}">{svg_text(person.name)}</text>',
            f'<text x="{x}" y="{y + 51}" font-size="11" fill="#666">{person.age:.0f}</text>',
            "</g>",
        ]
    return "\n".join([*svg, "</svg>", ""])
