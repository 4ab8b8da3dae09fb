"""A person whose skin, hair, eyes and clothes are all in one material, with no name that tells them apart."""

from dataclasses import replace
from functools import cache

import numpy as np

from genetic_addon.body.appearance.looks import look_of
from genetic_addon.body.appearance.materials import Material, Picture
from genetic_addon.body.appearance.regions.finding import with_regions
from genetic_addon.body.appearance.regions.raster import rasterised
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.mapping.colours import map_colours
from genetic_addon.body.mapping.draft import Draft
from genetic_addon.body.species import Species
from genetic_addon.genetics.genes import GeneSet
from genetic_addon.math3d.colour import encode, from_hex, linear_to_srgb

from .heads import CENTRE, EYE, EYE_RADIUS, head_parts, wearing

NAME, SIDE = "Material", 512
PALE, DARK, GREEN = from_hex("E8B99C", "5E3826", "2F9A32")
HAIR, IRIS, WHITE, SHIRT, TROUSERS, PRINT = from_hex(
    "1A1410", "5A3518", "E6E2DE", "E8E8E8", "101012", "C02020"
)
_PLACES = {
    "cheek": ("Head", (0.04, -0.075, -0.03)),
    "forehead": ("Head", (0.01, -0.09, 0.045)),
    "jaw": ("Head", (0.035, -0.07, -0.09)),
    "scalp": ("Head", (0.01, 0.09, 0.04)),
    "iris": ("Balls", EYE + np.array([0.0035, -EYE_RADIUS, 0])),
    "white": ("Balls", EYE + np.array([0.011, -0.007, 0])),
    "teeth": ("Teeth", (0, -0.08, -0.066)),
}


def _colours(template, part, points, skin):
    """What is painted at points of a part: there is stubble on the jaw, and a print on the chest."""
    x, y, z = (points - CENTRE).T
    if part == "Balls":
        return np.where(np.hypot(np.abs(x) - EYE[0], z)[:, None] < 0.006, IRIS, WHITE)
    colours = np.tile(WHITE if part == "Teeth" else skin, (len(points), 1))
    if part == "Head":
        colours[z < -0.083] *= 0.65
        colours[z > np.where(y < 0.03, 0.075, -0.045)] = HAIR
    if part == "Mesh":
        wrist = template.skeleton.heads[template.anatomy.limbs_of("arm")[0].end, 0]
        hands = (np.abs(x) > abs(wrist) + 0.02) & (points[:, 2] > 0.5)
        colours[~hands] = np.where(points[~hands, 2:] > 0.98, SHIRT, TROUSERS)
        colours[(np.abs(x) < 0.05) & (np.abs(points[:, 2] - 1.35) < 0.05) & (y < 0)] = PRINT
    return colours


def _unwrapped(name, part):
    points = part.positions[part.corners] - CENTRE
    x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
    if name == "Head":
        return np.column_stack([np.arctan2(x, -y) / np.pi * 0.55 + 0.02, z * 2.4 + 0.7])
    if name == "Balls":
        return np.column_stack([x - EYE[0], z]) * 8 + 0.8
    if name != "Mesh":
        return np.column_stack([x + (0.65 if name == "Teeth" else 0.8), (z - z.min()) * 0.5 + 0.47])
    row, column = np.divmod(part.corner_faces, 24)
    square = np.tile([(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)], (len(part.face_sizes), 1))
    return (np.column_stack([column, row]) + square) / (24, 2.5 * (row.max() + 1))


@cache
def painted_person(skin=PALE, way="atlas"):
    """The raw template. `way` is "atlas", "grainy", "vertex" for vertex colours, or "missing"."""
    template = wearing(list(head_parts().values()))
    pixels, parts = np.zeros((SIDE * SIDE, 4), np.uint8), {}
    pixels[:, 3] = 255
    for old, part in template.parts.items():
        name = {"Shirt": "Mesh", "Eyes": "Balls"}.get(old, old)
        uvs, points = _unwrapped(name, part).astype(np.float32), part.positions[part.corners]
        part = replace(part, name=name, materials=(NAME,), face_materials=0 * part.face_materials)
        if way == "vertex":
            shown = linear_to_srgb(_colours(template, name, points.reshape(-1, 4, 3).mean(axis=1), skin))
            parts[name] = replace(
                part, colours=np.pad(shown, ((0, 0), (0, 1)), constant_values=1).repeat(4, 0)
            )
            continue
        texels, places = rasterised(uvs[part.triangles], points[part.triangles], (SIDE, SIDE))
        pixels[texels, :3] = encode(_colours(template, name, places, skin))
        parts[name] = replace(part, uvs={"UVMap": uvs})
    if way == "grainy":
        pixels[:, :3] = pixels[:, :3] * np.random.default_rng(0).uniform(0.92, 1, (len(pixels), 1))
    material = {
        "vertex": Material(NAME, (1.0, 1.0, 1.0)),
        "missing": Material(NAME, (0.0, 0.0, 0.0), missing=True),
    }.get(way, Material(NAME, picture=Picture("Paint", pixels.reshape(SIDE, SIDE, 4))))
    return replace(template, parts=parts, materials={NAME: material})


class Coloured:
    """A template with its regions and its colour genes."""

    def __init__(self, raw):
        self.template = with_regions(replace(raw, face=find_face(raw)))
        draft = Draft(self.template)
        map_colours(draft)
        self.species = Species(GeneSet(draft.genes.values()), tuple(draft.bindings))

    def look(self, age=30, sex=0.0, material=NAME, **genes):
        values = {**self.species.defaults, **genes, "age": age, "sex": sex}
        return look_of(self.template.materials, material, self.species.on_material(material), values)

    def seen(self, **values):
        """The colours that the painted person shows, by place."""
        picture = Picture("", self.look(**values).base_colour())
        return {place: picture.at(uv[None])[0] for place, uv in self._uvs().items()}

    def _uvs(self):
        wrist = self.template.skeleton.tails[self.template.anatomy.limbs_of("arm")[0].end]
        body = {"hand": wrist, "print": (0, -0.2, 1.35), "back": (0, 0.2, 1.35), "leg": (0.1, -0.1, 0.7)}
        places = {name: (part, CENTRE + at) for name, (part, at) in _PLACES.items()}
        found = {}
        for place, (name, at) in (places | {name: ("Mesh", at) for name, at in body.items()}).items():
            part = self.template.parts[name]
            middles = part.positions[part.corners].reshape(-1, 4, 3).mean(axis=1)
            found[place] = part.shown_uvs.reshape(-1, 4, 2)[
                np.linalg.norm(middles - at, axis=1).argmin()
            ].mean(axis=0)
        return found


def coloured_person(skin=PALE, way="atlas"):
    return _coloured(skin, way)


@cache
def _coloured(skin, way):
    return Coloured(painted_person(skin, way))
