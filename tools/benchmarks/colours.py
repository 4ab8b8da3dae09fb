"""What colour by place costs beside reading a character, and for each further character of a crowd.

python tools/benchmarks/colours.py CHARACTER
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.blender.read import sources
from genetic_addon.blender.read.template import read_template
from genetic_addon.body.appearance.looks import look_of
from genetic_addon.body.appearance.regions.finding import with_regions
from genetic_addon.body.bindings import AGE, SEX
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.mapping.species import map_species
from genetic_addon.body.template import Template
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.genetics.palettes import colour_at

COUNT = 1000
Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def read(path: Path) -> Template:
    with sources.opened(path) as scene:
        return read_template(find_characters(scene.objects)[0], scene)


def crowd_costs(template: Template) -> str:
    """Describe the time to choose a character's images, their number, and the time to encode one."""
    species, random, library = (
        map_species(template, nearest_on_surface)[0],
        np.random.default_rng(1),
        TextureLibrary(),
    )
    genes = [gene for gene in species.genes if gene.kind == "colour"]
    people = [
        {gene.name: tuple(colour_at(gene, np.array(random.random())).tolist()) for gene in genes}
        | {AGE: random.uniform(3, 90), SEX: -1.0}
        for _ in range(COUNT)
    ]
    looks = (
        look_of(template.materials, name, species.on_material(name), values)
        for values in people
        for name in template.materials
    )
    choosing, paths = timed(lambda: [library.choose(look)[0] for look in looks])
    some = [path for path in dict.fromkeys(paths) if path][:4]
    encoding, _ = timed(lambda: [library.image(path) for path in some])
    each = encoding / max(len(some), 1)
    return f"{1000 * choosing / COUNT:.2f} ms a character; {len(library.sources)} images, {each:.2f} s each"


def main(path: Path) -> None:
    reading, template = timed(lambda: read(path))
    template = replace(template, face=find_face(template))
    finding, placed = timed(lambda: with_regions(template))
    refining, _ = timed(lambda: [list(material.layers.values()) for material in placed.materials.values()])
    print(f"reading the file: {reading:.2f} s")
    print(f"finding regions: {finding:.2f} s, {finding / reading:.0%} of that")
    print(f"layers, before the first image: {refining:.2f} s, {refining / reading:.0%}")
    print(f"{COUNT} characters, by names: {crowd_costs(template)}")
    print(f"{COUNT} characters, by place: {crowd_costs(placed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(0)
