"""Tells from their names what a part is, and what a key is for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from ..mesh.parts import Key, Part
from ..rig.bone_names import SIDES
from ..words import meaning, stems, vocabulary, words

_PARTS = {
    "brows": vocabulary("brow eyebrow"),
    "lashes": vocabulary("lash lashes eyelash eyelashes"),
    "glasses": vocabulary("glasses spectacles goggles eyepatch"),
    "eyes": vocabulary("eye eyeball iris cornea pupil"),
    "teeth": vocabulary("teeth tooth tongue gum"),
    "beard": vocabulary("beard moustache mustache goatee sideburn"),
    "hair": vocabulary("hair hairstyle hairdo haircut wig ponytail braid afro"),
    "shoes": vocabulary("shoe boot sandal sneaker footwear slipper"),
    "hat": vocabulary("hat helmet hood crown headwear"),
    "coat": vocabulary("coat jacket vest cape cloak"),
    "top": vocabulary("shirt tshirt blouse sweater jumper hoodie"),
    "bottom": vocabulary("pants trousers jeans shorts skirt leggings"),
    "outfit": vocabulary(
        "outfit clothes clothing cloth costume suit casualsuit worksuit sportsuit dress robe gown tunic "
        "uniform armour armor overalls"
    ),
}
_SECTIONS = {
    "leg": vocabulary("leg thigh shin calf knee foot feet toe upperleg lowerleg"),
    "arm": vocabulary("arm forearm upperarm lowerarm elbow hand shoulder finger"),
    "head": vocabulary("head neck"),
    "hips": vocabulary("hip pelvis"),
    "torso": vocabulary("torso body chest trunk spine belly abdomen waist"),
}
CLOTHES = frozenset({"shoes", "hat", "coat", "top", "bottom", "outfit"})
SKIN = "skin"
"""The one hint of a part that was found to be the person, though it is named after clothes."""
_WEARERS = {
    "female": vocabulary("female woman women girl lady dress skirt gown bun pigtail ponytail bob long braid"),
    "male": vocabulary("male man men boy beard moustache mustache goatee"),
}

_MARKED = {
    "an expression": vocabulary("expr expression exp emote emotion facs fcl ectrl"),
    "a viseme": vocabulary("viseme vis phoneme vrc lipsync mth"),
    "a corrective": vocabulary("corrective correction corr jcm pjcm psd fix bend bent flex twist"),
    "a switch": vocabulary("hide toggle"),
}
_EXPRESSIONS = vocabulary(
    "smile smiling grin laugh frown blink wink angry anger mad sad sadness sorrow happy joy fun surprise "
    "surprised fear afraid scared disgust disgusted contempt squint sneer snarl pucker funnel pout kiss look "
    "puff cry shout scream talk whistle yawn neutral relaxed breathe raise raised"
)
_VISEMES = vocabulary("a e i o u aa ah ee ih oh ou oo ow sil pp ff th dd kk ch sh ss nn rr ai mbp fv wq etc")
_ARKIT = vocabulary(
    "browdown browinnerup browouterup eyewide jawforward jaw mouth mouthdimple mouthlowerdown mouthpress "
    "mouthrolllower mouthrollupper mouthshruglower mouthshrugupper mouthstretch mouthupperup tongueout"
)
"""Those of ARKit's 52 that no single word gives away, without their sides."""
_ARKIT_OPPOSITES = {"browdown": "browup", "eyewide": "eyenarrow", "jawforward": "jawback"}
_JAPANESE_VISEMES = re.compile(r"[あいうえおんアイウエオンワω□▲△∧][0-9あいうえおー□]*")
_JAPANESE_EXPRESSIONS = re.compile(
    "まばたき|瞬き|笑|ウィンク|ウインク|なごみ|はぅ|びっくり|驚|じと目|ジト目|キリッ|はちゅ目|"
    "星目|はぁと|ハート|白目|恐ろしい子|ハイライト|にこり|にっこり|にやり|ニヤリ|ぺろ|てへ|むっ|"
    "真面目|困|怒|悲|哀|喜|楽|泣|涙|照れ|赤面|頬染|青ざめ|がーん|閉じ|開け|開き|歯無し|"
    "瞳小|瞳大|口角|口横|下まぶた|下瞼|^眉?[上下前][左右0-9]?$"
)
"""The customary names of MikuMikuDance's facial morphs, and the common words for feelings."""


def part_role(part: Part) -> str:
    """Return what the part is, such as "hair" or "shoes" (a key of `_PARTS`), or ""."""
    if part.is_added:
        return "" if part.hints[0] == "prop" else part.hints[0]
    if part.is_section:
        return ""
    if role := next(filter(None, map(material_role, (part.title, *part.hints))), ""):
        return role
    roles = set(map(material_role, part.materials))
    return roles.pop() if len(roles) == 1 else ""


@lru_cache(maxsize=4096)
def material_role(name: str) -> str:
    return meaning(name, _PARTS)


def role_on(part: Part, material: str) -> str:
    """Return what a material's name says that it is, unless the part is known to be the person's skin."""
    return "" if part.is_section and part.hints == (SKIN,) else material_role(material)


def body_section(name: str) -> str:
    """Return the stretch of a body that a mesh is named after: leg, arm, head, hips or torso; or empty."""
    return meaning(name, _SECTIONS)


def without_section(name: str) -> tuple[str, ...]:
    """Drop the words for a section and a side: `Suit_Head` and `Suit_LegLeft` both give (suit,)."""
    return tuple(word for word in words(name) if word not in SIDES and not body_section(word))


def wearer(part: Part) -> str:
    """Return the sex that a hair style or a garment is made for, or empty for anyone."""
    if part.sex:
        return part.sex if part.sex in _WEARERS else ""
    found = stems(part.title) - (set() if part_role(part) == "hair" else {"long", "bob"})
    in_materials = {word for name in part.materials for word in stems(name)} & {"female", "male"}
    named = next((sex for sex, known in _WEARERS.items() if known & found), "")
    return named or (in_materials.pop() if len(in_materials) == 1 else "")


def sideless(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in SIDES) or words(name)


def performance_keys(keys: Mapping[str, Key]) -> dict[str, str]:
    """Return the keys that animate a character rather than shape it, each with what it is taken for."""
    joined = {
        name: "".join(sideless(name.rsplit(".", 1)[-1] if "blendshape" in name.lower() else name))
        for name in keys
    }
    whole_set = len(_ARKIT & set(joined.values())) > len(_ARKIT) // 2
    found = {}
    for name, key in keys.items():
        own, text = stems(name), joined[name]
        paired = _ARKIT_OPPOSITES.get(text) in joined.values() and not whole_set
        sided = text not in {"jaw", "mouth"} or bool(own & SIDES.keys())
        plain = unicodedata.normalize("NFKC", name)  # Half-width kana and full-width digits are common.
        if key.expressions:
            found[name] = "a viseme" if key.expressions.keys() <= _VISEMES else "an expression"
        elif key.hides:
            found[name] = "a switch"
        elif kind := next((kind for kind, marks in _MARKED.items() if own & marks), ""):
            found[name] = kind
        elif _JAPANESE_VISEMES.fullmatch(plain):
            found[name] = "a viseme"
        elif _JAPANESE_EXPRESSIONS.search(plain):
            found[name] = "an expression"
        elif text.removeprefix("v") in _VISEMES or text.removeprefix("mouth") in _VISEMES:
            found[name] = "a viseme"
        elif (
            own & _EXPRESSIONS
            or (text in _ARKIT and sided and not paired)
            or (own & {"open", "close", "closed"} and not own & {"set", "spacing"})
            or re.fullmatch(r"au\d+\w*", text)
        ):
            found[name] = "an expression"
        elif key.animated:
            found[name] = "animated, or driven by the pose"
    # Maya puts a deformer's name before its keys. If one on the teeth acts, the rest are poses of the tongue.
    deformers = {name: name.rpartition(".")[0] for name in keys if len(name.rpartition(".")[2]) > 3}
    oral = {node for name, node in deformers.items() if name in found and material_role(node) == "teeth"}
    found |= {name: "a viseme" for name, node in deformers.items() if node in oral and name not in found}
    for name, key in keys.items():
        if key.driver and name not in found and all(source in found for source in key.driver.inputs):
            found[name] = "a corrective"
    return found
