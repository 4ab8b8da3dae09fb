"""Labels each point of a person as skin, hair or iris, by its place and its colour."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.colour import LUMINANCE, Colour, as_colour
from ...face.model import Face
from ...template import Template
from ...words import stems, vocabulary
from .places import Places, places_by_bounds, places_on
from .samples import Role, Samples, Zone, group_names
from .tones import (
    ALIKE,
    LIGHTNESS,
    apart,
    distances,
    hsv,
    is_bleached,
    is_human_hair,
    is_human_skin,
    tones_of,
)

OPEN, KEPT, SKIN, HAIR, IRIS = range(5)
"""The first labels. A neighbouring region may still grow over what is OPEN, but not over what is KEPT."""
SKIN_WORDS = vocabulary("skin flesh body face head")
_GROUPS = {"keep": "kept", "eye": "iris", "eyes": "iris"}

_SKIN_ON_BODY, _SKIN_ON_FACE, _SKIN_ELSEWHERE = 0.07, 0.2, 0.03
"""How far a tone may be from the cheeks': in a texture that has the face or hands, on the face, or else."""
_OTHER_STUFF = 0.04
_HAIR_REACH = 0.14
_BLACK = 0.08


@dataclass
class Labels:
    of_points: Ints
    names: list[str] = field(default_factory=lambda: ["open", "kept", "skin", "hair", "iris"])
    colours: dict[int, Colour] = field(default_factory=dict)
    """The typical colour of the skin, the hair and the iris, where there is one."""

    def give(self, label: int, chosen: Bools) -> None:
        """Label those of the chosen points that have no label yet."""
        self.of_points[chosen & (self.of_points == OPEN)] = label

    def named(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
        return self.names.index(name)


def label_points(template: Template, samples: Samples) -> tuple[Labels, Places] | None:
    """Return None where no skin is found, as on a robot."""
    face, head = template.face, samples.within(Zone.HEAD, Zone.NECK) | samples.on_head
    bare = samples.visible & (samples.roles <= Role.SKIN)
    if face:
        places = places_on(face, samples.positions, head, samples.on_head)
    elif (skull := bare & samples.within(Zone.HEAD)).any():
        places = places_by_bounds(samples.positions, head, skull)
    else:
        return None
    labels = Labels(np.full(len(bare), OPEN, np.int8))
    for number, name in enumerate(group_names(template)):
        labels.give(labels.named(_GROUPS.get(name, name)), samples.groups == number)
    if (
        tone := _skin_tone(samples, places, labels, bare & (samples.on_head if face else head), face)
    ) is None:
        return None
    labels.colours[SKIN], from_skin = tone, distances(samples.tones, tone)
    if not face and (own := skull & (from_skin < _SKIN_ON_BODY)).any():  # Now without any hat.
        places = places_by_bounds(samples.positions, head, own)
    labels.give(KEPT, samples.roles == Role.KEPT)
    _label_irises(samples, places, labels, face, from_skin)
    _label_hair(samples, places, labels, head, from_skin)
    _label_skin(template, samples, places, labels, from_skin)
    if not face and _is_mannequin(template, samples, labels):
        return None
    # Cheeks are redder than the rest, which would turn green if they stood for all skin.
    if (whole := head & samples.visible & (labels.of_points == SKIN)).any():
        labels.colours[SKIN] = samples.dominant(whole)[0]
    return labels, places


def _is_mannequin(template: Template, samples: Samples, labels: Labels) -> bool:
    """Return whether it is one colour nearly all over, which no material's name calls skin."""
    shown = samples.areas * samples.visible
    called = any(stems(name) & SKIN_WORDS for name in template.materials)
    most = 0.6 if is_human_skin(labels.colours[SKIN]) else 0.35
    return not called and shown[labels.of_points == SKIN].sum() > most * shown.sum()


def _skin_tone(
    samples: Samples, places: Places, labels: Labels, head: Bools, face: Face | None
) -> Colour | None:
    """Return the cheeks' colour. In doubt, the hands' decides, if the head has some of it too."""
    if (told := labels.of_points == SKIN).any():
        return samples.dominant(told & places.cheeks if (told & places.cheeks).any() else told)[0]
    cheeks, area = samples.dominant(places.cheeks & head)
    hands, bare = samples.dominant(samples.within(Zone.HAND) & (samples.roles <= Role.SKIN))
    shared = samples.areas[head & (distances(samples.tones, hands) < _SKIN_ON_BODY)].sum()
    confirmed = bare and shared > 0.06 * samples.areas[head].sum()
    if area and is_human_skin(cheeks) and (face or not confirmed or apart(cheeks, hands) < _SKIN_ON_BODY):
        return cheeks
    if confirmed and (is_human_skin(hands) or not face):
        return hands
    return cheeks if face and area else None


def _label_irises(
    samples: Samples, places: Places, labels: Labels, face: Face | None, from_skin: Floats
) -> None:
    """Label the irises, and keep the rest of the eyes as they are. Plain black eyes have no iris."""
    balls = samples.roles == Role.EYE
    painted = places.eyes & (samples.roles == Role.NONE) & (not balls.any())
    painted &= (from_skin > 0.09) | is_bleached(samples.tones, labels.colours[SKIN])
    eyes, light = balls | painted, samples.tones[0] / LIGHTNESS
    iris, colour = np.zeros(len(eyes), bool), None
    if face and face.eyeballs:
        offsets = [(samples.positions[balls] - ball.centre) / ball.radius for ball in face.eyeballs]
        off_axis = np.full(len(eyes), np.inf)
        off_axis[balls] = np.min(
            [np.where(o[:, 1] < 0, np.hypot(o[:, 0], o[:, 2]), 9) for o in offsets], axis=0
        )
        inner, outer = (off_axis > 0.18) & (off_axis < 0.38), (off_axis > 0.6) & (off_axis < 0.9)
        if inner.any() and outer.any():
            ring, white = (as_colour(np.median(samples.colours[one], axis=0)) for one in (inner, outer))
            if apart(ring, white) > ALIKE and np.dot(ring, LUMINANCE) < np.dot(white, LUMINANCE):
                limit = (tones_of(ring)[0] + tones_of(white)[0]) / 2
                nearer = distances(samples.tones, ring) < distances(samples.tones, white)
                iris, colour = (off_axis < 0.68) & (nearer | (samples.tones[0] < limit)), ring
                if hsv(ring)[2] < _BLACK:  # It shows no pupil, which a lighter colour will need.
                    iris &= off_axis > 0.14
    if colour is None:
        coloured = eyes & (np.hypot(*samples.tones[1:]) > 0.045) & (light > 0.2)
        pink = (samples.tones[1] > np.abs(samples.tones[2])) & (light > 0.55) & (samples.tones[1] < 0.12)
        colour, area = samples.dominant(coloured & ~pink)
        found = area > 0.02 * samples.areas[eyes].sum() and hsv(colour)[1] > 0.15
        iris = coloured & ~pink & (distances(samples.tones, colour) < _HAIR_REACH) & found
    if iris.any():
        labels.give(IRIS, iris)
        labels.colours[IRIS] = colour
    labels.give(KEPT, eyes)


def _label_hair(samples: Samples, places: Places, labels: Labels, head: Bools, from_skin: Floats) -> None:
    named = (samples.roles == Role.HAIR) | (samples.roles == Role.BROWS)
    labels.give(HAIR, named)
    free = (samples.roles <= Role.SKIN) & (labels.of_points == OPEN)
    unlike = free & (from_skin > 0.06)
    brows = unlike & places.brows & (samples.on_head | (samples.island_share(places.brows) > 0.6))
    colour = _hair_colour(samples, places, labels, unlike)
    if colour is None:  # A bald head may still have brows.
        colour, area = samples.dominant(named if named.any() else brows)
        if area and (named.any() or is_human_hair(colour)):
            labels.colours[HAIR] = colour
            labels.give(HAIR, brows & ~places.hairless & (distances(samples.tones, colour) < from_skin))
        return
    labels.colours[HAIR], from_hair = colour, distances(samples.tones, colour)
    # Away from the scalp, a shadow is likelier than a beard.
    nearer = from_hair < from_skin * np.where(places.scalp | places.brows | ~places.face, 1, 0.5)
    like = free & nearer & (from_hair < _HAIR_REACH)
    collar, area = samples.dominant(samples.within(Zone.TORSO) & unlike)
    tells = not area or apart(collar, colour) > 2 * ALIKE
    beard = places.beard | (places.face & tells)
    nape = places.nape & (from_hair + 0.03 < distances(samples.tones, collar))
    hair = like & head & ~places.hairless & (~places.low | beard | nape)
    # A separate piece is hair as a whole, wherever it hangs, or not at all.
    loose = samples.island_share(samples.on_head | (places.cheeks & ~unlike)) < 0.01
    share = samples.island_share(like)
    rooted = samples.island_share(hair) > 0.15
    whole = loose & rooted & (share > 0.4) & free & (from_hair < 1.5 * _HAIR_REACH)
    darker = samples.tones[0] < tones_of(labels.colours[SKIN])[0] - 0.03
    labels.give(HAIR, (hair & ~loose) | whole | (brows & (nearer | darker) & ~places.hairless))


def _hair_colour(samples: Samples, places: Places, labels: Labels, unlike: Bools) -> Colour | None:
    """Return the colour of what is called hair, or else of the back of the head or the scalp."""
    known = labels.of_points == HAIR
    for chosen in (
        known & samples.visible & (samples.roles != Role.BROWS),
        known & (samples.roles == Role.HAIR),
    ):
        if chosen.any():
            return samples.dominant(chosen)[0]
    for place in (places.back, places.scalp):
        colour, area = samples.dominant(unlike & place)
        enough = area > 0.2 * samples.areas[place & (samples.roles <= Role.SKIN)].sum()
        if enough and (place is places.back or is_human_hair(colour)):
            return colour
    return None


def _label_skin(
    template: Template, samples: Samples, places: Places, labels: Labels, from_skin: Floats
) -> None:
    free = (samples.roles <= Role.SKIN) & (labels.of_points == OPEN)
    hands, area = samples.dominant(free & samples.within(Zone.HAND))
    if gloveless := bool(area) and apart(hands, labels.colours[SKIN]) < 0.1:
        from_skin = np.minimum(from_skin, distances(samples.tones, hands))
    sure = free & (places.cheeks | samples.within(Zone.HAND)) & (from_skin < ALIKE)
    textured = np.array([material.picture is not None for material in template.materials.values()])
    holds_skin = textured & (np.bincount(samples.materials, samples.areas * sure, len(textured)) > 1e-4)
    reach = np.where(holds_skin, _SKIN_ON_BODY, np.where(textured, ALIKE, _SKIN_ELSEWHERE))[samples.materials]
    reach[samples.roles > Role.SKIN] = 0  # Brown leather may have just the colour of dark skin.
    reach[samples.roles == Role.SKIN] = _SKIN_ON_BODY
    reach[(samples.roles == Role.SKIN) & ~textured[samples.materials]] = np.inf
    on_face = free & places.face & samples.on_head
    reach[free & samples.on_head & ~places.low & holds_skin[samples.materials]] = 2 * _SKIN_ON_BODY
    reach[on_face] = _SKIN_ON_FACE
    skin = (from_skin < reach) & (samples.roles != Role.PROP)
    skin &= on_face | (reach == np.inf) | ~is_bleached(samples.tones, labels.colours[SKIN])
    bare_hands = free & samples.within(Zone.HAND) & holds_skin[samples.materials] & gloveless
    # Palms, nails and a shaven scalp are paler than the rest.
    pale = (bare_hands | (reach == 2 * _SKIN_ON_BODY)) & (from_skin < 2 * _SKIN_ON_BODY)
    skin |= pale & ~is_bleached(samples.tones, labels.colours[SKIN], 0.25)
    if HAIR in labels.colours:  # Stubble and thin hair are between the two colours.
        between = from_skin + distances(samples.tones, labels.colours[HAIR])
        thin = between < 1.25 * apart(labels.colours[SKIN], labels.colours[HAIR])
        skin |= (
            thin
            & free
            & samples.on_head
            & (places.face | places.beard | ~places.low)
            & holds_skin[samples.materials]
        )
    # Khaki trousers or tan boots are nearly the colour of skin, but all over just as far from it.
    for zone in (Zone.TORSO, Zone.LEG, Zone.FOOT):
        own = skin & samples.within(zone) & textured[samples.materials] & (samples.roles != Role.SKIN)
        colour, amount = samples.dominant(own)
        if amount > 0.01 and min(apart(colour, labels.colours[SKIN]), apart(colour, hands)) > _OTHER_STUFF:
            near = samples.within(*((Zone.TORSO, Zone.ARM, Zone.HIPS) if zone == Zone.TORSO else (zone,)))
            skin &= ~near | (from_skin < 0.7 * distances(samples.tones, colour))
    # A few specks of the skin's colour, in a texture that has no other skin, belong to a print.
    amounts = np.bincount(samples.materials, samples.areas * skin, len(textured))
    enough = holds_skin | (amounts > 0.05 * np.bincount(samples.materials, samples.areas, len(textured)))
    labels.give(SKIN, skin & enough[samples.materials])
