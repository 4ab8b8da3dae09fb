"""Other artists' people take every skin tone on face and hands, whatever their hair and clothes are given."""

import numpy as np
import pytest

from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.read.sources import opened
from genetic_addon.blender.read.template import read_template
from genetic_addon.body.appearance.materials import Picture
from genetic_addon.body.appearance.regions.places import places_on
from genetic_addon.body.appearance.regions.samples import Zone, grid_of, sample
from genetic_addon.body.mapping.palettes import SKIN
from genetic_addon.math3d.colour import encode, oklab
from support.data import real
from support.painted import Coloured

pytestmark = [pytest.mark.slow, pytest.mark.thorough]
PEOPLE = [
    *(
        f"valid/{one}.glb"
        for one in ("White_F_1_Casual", "Black_F_1_Casual", "Asian_M_2_Busi", "Black_M_2_Busi")
    ),
    "rocketbox/Female_Adult_01.fbx",
    "quaternius_modular/women_Formal.glb",
    "vrm/Godette.vrm",
]


def shown(person, samples, chosen, genes):
    """The colours in the middle of the chosen points' cells."""
    found = []
    for number, (name, material) in enumerate(person.template.materials.items()):
        if len(cells := samples.cells[chosen & (samples.materials == number)]):
            rows, columns = grid_of(material.picture)[2]
            uvs = (np.column_stack([cells % columns, cells // columns]) + 0.5) / (columns, rows)
            found.append(Picture("", person.look(material=name, **genes).base_colour()).at(uvs))
    return np.concatenate(found)


def redness(colours):
    """It is near 0 for chalk, and for cuffs and gloves."""
    return encode(colours).astype(int) @ (1, -1, 0)


def apart(colours, tone):
    return np.linalg.norm(oklab(np.median(colours, axis=0)) - oklab(np.array(tone)))


@pytest.mark.parametrize("name", PEOPLE)
def test_cheeks_and_hands_follow_the_skin_gene_and_no_other(name):
    with opened(real(f"people/{name}")) as scene:
        person = Coloured(read_template(find_characters(scene.objects)[0], scene))
    samples = sample(person.template)
    cheeks = places_on(person.template.face, samples.positions, samples.on_head, samples.on_head).cheeks
    blue = {gene.name: (0.0, 0.0, 1.0) for gene in person.species.genes}
    made = person.species.defaults["skin_colour"]
    for place in (cheeks, samples.within(Zone.HAND)):
        # Palms may be painted paler than the face, and stay so.
        before = shown(person, samples, place, {})
        as_made, is_ruddy = apart(before, made), redness(before) >= 10
        for tone in (SKIN[0], SKIN[-1]):
            colours = shown(person, samples, place, blue | {"skin_colour": tone})
            assert apart(colours, tone) < as_made + 0.03
            assert (redness(colours[is_ruddy]) < 10).mean() < 0.02
