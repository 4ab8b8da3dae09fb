"""Line-ups of a child and three couples, in which a viewer who is not told looks for the true parents.

python tools/pictures/line_ups.py SOURCE... --out FOLDER --answers FILE [--grey] [--same-parent]

The sources need three women and three men. Keep the answers where the viewer does not see them.
"""

from __future__ import annotations

import argparse
import io
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from genetic_addon.blender.lettering import lettering
from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.develop.character import Character, develop
from genetic_addon.body.template import Template
from genetic_addon.body.wardrobe.roles import part_role
from genetic_addon.formats.images.textures import Finish
from genetic_addon.formats.preview.contact_sheet import SheetEntry, draw_contact_sheet, portrait_box
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import Individual, breed_litter
from genetic_addon.jobs.export.preview import contact_sheet
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from genetic_addon.jobs.progress import finish

SIDE, GAP, COLUMNS, TURN = 340, 24, 4, -20.0
LETTERS = "ABC"
_CLAY = Finish("Clay", Material("Clay", (0.42, 0.42, 0.42)))
_FACE = (0.15, 0.25, 0.85, 0.95)
"""The oval of a portrait that is shown in grey. It leaves out collars, and hair that is part of the scalp."""


@dataclass(frozen=True)
class LineUp:
    child: Individual
    couples: tuple[tuple[Individual, Individual], ...]
    answer: int


def drawn(loaded: LoadedSpecies, seed: int, same_parent: bool) -> LineUp:
    """Pair the founders at random, and breed a child of one couple."""
    chance, population = random.Random(seed), loaded.population
    founders = population.individuals(population.founders)
    women, men = (chance.sample([p for p in founders if p.sex == sex], 3) for sex in ("female", "male"))
    answer, sex = chance.randrange(3), chance.choice(("female", "male"))
    if same_parent:
        own = women if sex == "female" else men
        own[:] = [own[answer]] * 3
    parents = women[answer].id, men[answer].id
    grown = breed_litter(population, parents, loaded.breeding, count=1, seed=seed, sex=sex, age=25)
    return LineUp(grown[len(grown) - 1], tuple(zip(women, men, strict=True)), answer)


def without_hair(body: Template, character: Character) -> Character:
    """Draw every piece on the head but the skin, the eyes and the brows into one point inside it."""
    face, shapes = body.face, dict(character.shapes)
    for name, shape in character.shapes.items() if face else ():
        part = body.parts.get(name)
        if part is None:  # It is another parent's hair.
            del shapes[name]
            continue
        kept = sum(kind.get(name, 0) for kind in (face.skin, face.eyes, face.decals))
        kept = kept + ~np.isin(part.joints[:, 0], body.head_joints)
        hidden = np.bincount(part.islands, kept)[part.islands] == 0
        shapes[name] = np.where(hidden[:, None], character.skeleton.heads[body.anatomy.head], shape)
        if part_role(part) in {"hair", "hat"} and name not in face.skin:
            del shapes[name]
    return replace(character, shapes=shapes)


def grey_sheet(loaded: LoadedSpecies, people: Sequence[Individual]) -> bytes:
    clay = dict.fromkeys(loaded.template.materials, _CLAY)
    entries = []
    for person in people:
        character = develop(loaded.compiled, person.genes, person.sex, person.age)
        bare = without_hair(loaded.compiled.body(character.body).template, character)
        entries.append(SheetEntry(bare, clay, {}, "", ()))
    return finish(draw_contact_sheet(loaded.compiled, entries, lettering, COLUMNS, TURN))


def portraits(loaded: LoadedSpecies, people: Sequence[Individual], grey: bool) -> list[Image.Image]:
    if grey:
        data = grey_sheet(loaded, people)
    else:
        data = contact_sheet(loaded.compiled, loaded.population, people, columns=COLUMNS, turn=TURN)
    sheet = Image.open(io.BytesIO(data))
    found = [sheet.crop(portrait_box(number, COLUMNS, sheet.width)) for number in range(len(people))]
    return [(_face_only(one) if grey else one).resize((SIDE, SIDE), Image.LANCZOS) for one in found]


def _face_only(portrait: Image.Image) -> Image.Image:
    box, mask = [round(share * portrait.width) for share in _FACE], Image.new("L", portrait.size)
    ImageDraw.Draw(mask).ellipse(box, fill=255)
    return Image.composite(portrait, Image.new("RGB", portrait.size, "dimgrey"), mask).crop(box)


def page(child: Image.Image, couples: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """The child at the left, and each couple in a column, the mother above the father."""
    picture = Image.new("RGB", (4 * SIDE + 6 * GAP, 2 * SIDE + 3 * GAP), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(26)
    picture.paste(child, (GAP, 2 * GAP + SIDE // 2))
    pen.text((GAP, SIDE // 2 + 12), "Whose child?", "black", font)
    for column, couple in enumerate(couples):
        left = 2 * GAP + (column + 1) * (SIDE + GAP)
        pen.text((left, 12), f"Couple {LETTERS[column]}", "black", font)
        for row, parent in enumerate(couple):
            picture.paste(parent, (left, 2 * GAP + row * SIDE))
    return picture


def write(loaded: LoadedSpecies, options: argparse.Namespace) -> None:
    numbers, kind = range(options.first, options.first + options.count), "grey" if options.grey else "colour"
    line_ups = [
        drawn(loaded, 1000 * options.seed + 2 * n + options.grey, options.same_parent) for n in numbers
    ]
    parents = list({p.id: p for one in line_ups for couple in one.couples for p in couple}.values())
    pictures = portraits(loaded, [*parents, *(one.child for one in line_ups)], options.grey)
    by_id = {parent.id: picture for parent, picture in zip(parents, pictures, strict=False)}
    options.out.mkdir(parents=True, exist_ok=True)
    with options.answers.open("a") as answers:
        for number, one, child in zip(numbers, line_ups, pictures[len(parents) :], strict=True):
            name, (mother, father) = f"{kind}_{number:02}.png", one.couples[one.answer]
            page(child, [[by_id[p.id] for p in couple] for couple in one.couples]).save(options.out / name)
            print(
                name,
                LETTERS[one.answer],
                f"{one.child.sex}, of {mother.name} and {father.name}",
                file=answers,
            )


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--answers", type=Path, required=True, help="a line is added for each picture")
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--first", type=int, default=1, help="the first picture's number")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--grey", action="store_true", help="plain grey faces, with hair hidden")
    parser.add_argument(
        "--same-parent",
        action="store_true",
        help="a harder test: all couples have the parent whose mesh it is",
    )
    return parser


if __name__ == "__main__":
    given = arguments().parse_args()
    write(load_species(Recipe(source=given.sources[0], other_sources=tuple(given.sources[1:]))), given)
    os._exit(0)
