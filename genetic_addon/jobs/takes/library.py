"""The clip library: the loops that come with the add-on, which any humanoid can play."""

from __future__ import annotations

from dataclasses import dataclass

from ...diagnostics import GeneticError
from ...wording import suggestion


@dataclass(frozen=True)
class LibraryClip:
    """What menus know of a clip without reading it."""

    name: str
    group: str
    file: str
    """The stem of the sample file that has it as an action."""
    description: str
    seated: bool = False
    """Whether it needs a seat behind the character's place."""
    claps: bool = False


_ABOUT, _TALK, _AUDIENCE, _LIFE, _WORK = "Stand and Walk", "Talk", "Audience", "Daily Life", "Work"
_CLIPS = (
    LibraryClip("Idle", _ABOUT, "villagers", "Stands, shifts its weight and glances about"),
    LibraryClip("Idle2", _ABOUT, "gestures", "Waits on one leg, looks far to the side, and sighs"),
    LibraryClip("Walk", _ABOUT, "villagers", "Walks briskly"),
    LibraryClip("Walk2", _ABOUT, "gestures", "Strolls with shorter steps and a rolling gait"),
    LibraryClip("Run", _ABOUT, "villagers", "Runs at a jog"),
    LibraryClip("Talk", _TALK, "chores", "Makes two points, opens both hands, and then nods"),
    LibraryClip("Talk2", _TALK, "gestures", "Tells a story with both hands, without a pause"),
    LibraryClip("Listen", _TALK, "gestures", "Attends with a hand on the hip, nods along and chuckles"),
    LibraryClip("Preach", _TALK, "chores", "Raises both arms, and spreads them over a crowd"),
    LibraryClip("Trade", _TALK, "chores", "Shows wares on a counter, and holds one out"),
    LibraryClip("Beg", _TALK, "chores", "Stoops, and holds out cupped hands"),
    LibraryClip("Clap", _AUDIENCE, "gestures", "Stands and applauds", claps=True),
    LibraryClip("Cheer", _AUDIENCE, "gestures", "Throws both arms up, and punches the air"),
    LibraryClip("Sit", _AUDIENCE, "chores", "Rests on a low seat, and looks about", seated=True),
    LibraryClip("Sit2", _AUDIENCE, "gestures", "Watches from a seat, and leans in", seated=True),
    LibraryClip("SitClap", _AUDIENCE, "gestures", "Applauds from a seat", seated=True, claps=True),
    LibraryClip("SitCheer", _AUDIENCE, "gestures", "Cheers from a seat, with the arms up", seated=True),
    LibraryClip("Drink", _LIFE, "chores", "Stands and drains a cup"),
    LibraryClip("Eat", _LIFE, "chores", "Kneels, bites a loaf and chews"),
    LibraryClip("Cook", _LIFE, "chores", "Kneels, pats a loaf and presses it on a stone"),
    LibraryClip("Sleep", _LIFE, "chores", "Lies on its back, with the knees up"),
    LibraryClip("Pray", _LIFE, "chores", "Kneels, lifts its hands and bows to the ground"),
    LibraryClip("Rule", _LIFE, "chores", "Sits on a throne, and decrees", seated=True),
    LibraryClip("Steal", _LIFE, "chores", "Glances over each shoulder, and snatches from a counter"),
    LibraryClip("DrawWater", _WORK, "chores", "Draws water at a well"),
    LibraryClip("KneadClay", _WORK, "chores", "Kneads clay"),
    LibraryClip("MakePot", _WORK, "chores", "Shapes a pot on a wheel"),
    LibraryClip("MakeSpear", _WORK, "chores", "Works on a spear at a bench"),
    LibraryClip("Row", _WORK, "chores", "Kneels and paddles"),
    LibraryClip("Fish", _WORK, "chores", "Follows a fish with a spear, and strikes"),
    LibraryClip("Search", _WORK, "chores", "Scans the distance, and stoops to pick something up"),
)
LIBRARY = {clip.name: clip for clip in _CLIPS}


def folded(name: str) -> str:
    """Return a clip's name without case, spaces and underscores, so that `sit_clap` is `SitClap`."""
    return "".join(filter(str.isalnum, name.casefold()))


def in_library(name: str) -> LibraryClip | None:
    return next((clip for clip in _CLIPS if folded(clip.name) == folded(name)), None)


def library_clip(name: str) -> LibraryClip:
    if not (found := in_library(name)):
        raise GeneticError(f"The clip library has no '{name}'. {suggestion(name, LIBRARY)}")
    return found
