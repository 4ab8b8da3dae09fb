"""A large crowd shares a few images, and each character's is still true to its skin and its age."""

from dataclasses import replace

import numpy as np

from genetic_addon.formats.images.textures import PALETTE, TONES, TextureLibrary
from genetic_addon.genetics.palettes import colour_at
from genetic_addon.math3d.colour import oklab
from support.painted import coloured_person


def test_no_child_shares_the_image_of_someone_wrinkled_and_nobody_that_of_another_skin():
    person, library, random = coloured_person(), TextureLibrary(), np.random.default_rng(1)
    for _ in range(400):
        genes = {
            gene.name: tuple(colour_at(gene, random.random(())).tolist()) for gene in person.species.genes
        }
        look = person.look(random.uniform(3, 90), **genes)
        given = library.sources[library.choose(look)[0]]
        assert np.linalg.norm(oklab(np.array(look.tints[0][1])) - oklab(np.array(given.tints[0][1]))) < 0.04
        assert all(
            abs(own[2] - other[2]) <= 0.5 for own, other in zip(look.paints, given.paints, strict=True)
        )
    assert len(library.sources) <= 2 * PALETTE + TONES


def test_a_face_and_a_body_with_textures_of_their_own_get_the_same_tone():
    person, library, random = coloured_person(), TextureLibrary(), np.random.default_rng(2)
    for _ in range(100):
        tone = tuple(colour_at(person.species.genes["skin_colour"], random.random(())).tolist())
        face = person.look(random.uniform(3, 90), skin_colour=tone)
        body = replace(face, material=replace(face.material, name="Body"), tints=face.tints[:1], paints=())
        first, second = (library.sources[library.choose(look)[0]] for look in (face, body))
        assert first.tints[0][1] == second.tints[0][1]
