"""The `breed`, `crowd` and `verify` commands."""

from __future__ import annotations

import argparse
import sys
from typing import Any

from ..diagnostics import GeneticError
from ..formats.crowd.listing import UNFINISHED
from ..formats.recipe.options import BREEDING, GROUPS, Recipe
from ..genetics import diversity_report
from ..jobs.breed import breed_genomes
from ..jobs.export.crowd import crowd_steps
from ..jobs.verify import crowd_folder, verify_steps
from ..wording import counted
from .flags import add_flag, add_group
from .terminal import print_paths, shown


def add_breed(command: Any) -> None:
    about = (
        "Breed genomes only. SOURCE may also be a genome file: its founders breed, "
        "or with --set population.breed_from=characters its crowd."
    )
    parser = command("breed", _breed, about)
    add_group(parser, BREEDING)
    add_flag(parser, "out", metavar="FILE", help="the genome file to write: .json, .csv or .dna")
    parser.add_argument(
        "--report", action="store_true", help="print how varied and how related the characters are"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--sibling-of", metavar="WHO", help="only add a sibling of this character (an id or a name)")
    about = "only add --count children of these parents, mother first"
    add("--children-of", nargs="+", default=(), metavar="WHO", help=about)
    add("--parents-of", metavar="WHO", help="only add parents for this character")
    add_flag(parser, "overwrite")


def _breed(recipe: Recipe, given: argparse.Namespace) -> None:
    if recipe.out is None and not given.report:
        raise GeneticError("There is no output file. Give one with --out, such as --out family.json.")
    population = breed_genomes(
        recipe, sibling_of=given.sibling_of, parents_of=given.parents_of, children_of=given.children_of
    )
    if recipe.out:
        characters = counted(len(population.characters), "character")
        print(f"Wrote {characters} and {counted(len(population.founders), 'founder')} to {recipe.out}")
    if given.report:
        print("\n".join(diversity_report(population).lines(population)))


def add_crowd(command: Any) -> None:
    parser = command("crowd", _crowd, "Breed a crowd, and write one file for each character.")
    for group in GROUPS:
        add_group(parser, group)


def _crowd(recipe: Recipe, given: argparse.Namespace) -> None:
    crowd = shown(crowd_steps(recipe))
    characters = counted(crowd.count, "character")
    kept = f" ({crowd.kept:,} up to date already)" * bool(crowd.kept)
    if not crowd.complete:
        print(f"Wrote shard {recipe.shard}: {characters}{kept} in {crowd.manifest.parent}")
        print(
            f"The last shard to finish there writes {crowd.manifest.name}. "
            "So does this command without --shard, once the shards' folders are copied together."
        )
    elif recipe.shard:
        print(f"Wrote shard {recipe.shard}, which completes {characters}, listed in {crowd.manifest}")
    else:
        print(f"Wrote {characters}{kept}, listed in {crowd.manifest}")
    print_paths({"Scene": crowd.scene, "Open in Godot": crowd.engine_scene, "Preview": crowd.preview})


def add_verify(commands: Any) -> None:
    about = "Check that each file of a crowd is present, whole and as crowd.json says."
    verify = commands.add_parser("verify", help=about, description=about)
    verify.add_argument("folder", metavar="DIR", help="the crowd's folder")
    verify.set_defaults(run=_verify)


def _verify(arguments: argparse.Namespace) -> bool:
    """Print the folder's faults, and return whether it has any."""
    folder = crowd_folder(arguments.folder)
    count, faults = shown(verify_steps(folder))
    for fault in faults:
        print(fault)
    if count:
        print(f"{folder}: {count - len(faults):,} of {counted(count, 'file')} whole")
    if (folder / UNFINISHED).is_dir():
        print(f"note: an export to {folder} is unfinished. Run its command again.", file=sys.stderr)
    elif faults:
        print("To mend it, run its command again; changed files also need --overwrite.", file=sys.stderr)
    return bool(faults)
