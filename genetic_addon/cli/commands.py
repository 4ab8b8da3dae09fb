"""The commands, the same for `genetic` and for `blender --command genetic`."""

from __future__ import annotations

import argparse
import contextlib
import difflib
import io
import json
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ..diagnostics import GeneticError, listening
from ..formats.recipe import SETTINGS, Recipe, read_recipe
from ..genetics import diversity_report
from ..jobs.breed import breed_genomes
from ..jobs.export.tasks import WorkerError
from ..jobs.inspect import report, report_lines
from ..jobs.loaded_species import load_species
from ..jobs.paths import as_path
from ..version import VERSION
from ..wording import counted
from .crowd import add_crowd_options, add_verify, run_crowd
from .hybrid import add_hybrid
from .simulate import add_simulate
from .terminal import interruptible, tell

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
_PATHS = ("source", "out", "founders", "genomes")
_RESUMING = ("crowd", "simulate")
_KEPT = "Any finished files are kept. Run the same command again to complete the folder."


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a longer option is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise GeneticError(f"{message}. See '{self.prog} --help'.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Each command refuses what it does not know itself, so that it can offer its own nearest option."""
        parsed, unknown = super().parse_known_args(args, namespace)
        if unknown and not unknown[0].startswith("-"):
            self.error(f"'{unknown[0]}' is one argument too many. Put quotes around a path that has spaces")
        if unknown:
            flag = unknown[0].partition("=")[0]
            near = difflib.get_close_matches(flag.lower(), self._option_string_actions, n=1, cutoff=0.75)
            self.error(f"There is no option {flag}" + (f". The nearest is {near[0]}" if near else ""))
        return parsed, unknown


def _parser() -> _Parser:
    parser = _Parser(prog="genetic", description="Breed families and crowds from a few Blender characters.")
    parser.add_argument("--version", action="version", version=f"Genetic Characters {VERSION}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND", dest="command")

    def command(name: str, action: Callable[[Recipe, argparse.Namespace], None], about: str) -> _Parser:
        sub = commands.add_parser(name, help=about, description=about)
        sub.set_defaults(action=action)
        sub.add_argument(
            "source",
            nargs="?",
            metavar="SOURCE",
            help="a .blend, .glb, .gltf, .vrm or .fbx (default: the open file, or else the sample villagers)",
        )
        sub.add_argument(
            "--recipe", metavar="FILE", help="a file of settings, or a crowd.json; flags override it"
        )
        sub.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="KEY=VALUE",
            help="any setting of a recipe, such as mutation.level=0.1; repeatable",
        )
        return sub

    inspect = command(
        "inspect", _inspect, "List the genes, parts and clips found, and what was left out and why."
    )
    inspect.add_argument("--json", action="store_true", help="print data instead of a table")
    breed = command(
        "breed",
        _breed,
        "Breed genomes only. SOURCE may also be a genome file: its founders breed, "
        "or with --set population.breed_from=characters its crowd.",
    )
    crowd = command("crowd", run_crowd, "Breed a crowd, and write one file for each character.")
    for sub in (breed, crowd):
        sub.add_argument(
            "--count", type=int, metavar="N", help=f"how many characters (default {Recipe.count})"
        )
        sub.add_argument(
            "--seed",
            type=int,
            metavar="S",
            help=f"the same seed gives the same characters (default {Recipe.seed})",
        )
        sub.add_argument(
            "--generations", type=int, metavar="G", help="generations below the founders (default 1)"
        )
        sub.add_argument(
            "--founders", metavar="FILE", help="a genome file to breed from, in place of the source's parents"
        )
        sub.add_argument(
            "--genomes", metavar="FILE", help="write the characters of this genome file, without breeding"
        )
    breed.add_argument("--out", metavar="FILE", help="the genome file to write: .json, .csv or .dna")
    breed.add_argument(
        "--report", action="store_true", help="print how varied and how related the characters are"
    )
    one = breed.add_mutually_exclusive_group()
    one.add_argument(
        "--sibling-of", metavar="WHO", help="only add a sibling of this character (an id or a name)"
    )
    one.add_argument(
        "--children-of",
        nargs="+",
        default=(),
        metavar="WHO",
        help="only add --count children of these parents, mother first",
    )
    one.add_argument("--parents-of", metavar="WHO", help="only add parents for this character")
    add_crowd_options(crowd)
    for sub in (breed, crowd):
        sub.add_argument(
            "--overwrite",
            action="store_true",
            default=None,
            help="replace another crowd, or files that were changed",
        )
    add_verify(commands)
    add_hybrid(commands)
    add_simulate(command)
    return parser


def _inspect(recipe: Recipe, arguments: argparse.Namespace) -> None:
    data = report(load_species(recipe))
    print(json.dumps(data, indent=1) if arguments.json else "\n".join(report_lines(data)))


def _breed(recipe: Recipe, arguments: argparse.Namespace) -> None:
    if recipe.out is None and not arguments.report:
        raise GeneticError("There is no output file. Give one with --out, such as --out family.json.")
    population = breed_genomes(
        recipe,
        sibling_of=arguments.sibling_of,
        parents_of=arguments.parents_of,
        children_of=arguments.children_of,
    )
    if recipe.out:
        characters = counted(len(population.characters), "character")
        print(f"Wrote {characters} and {counted(len(population.founders), 'founder')} to {recipe.out}")
    if arguments.report:
        print("\n".join(diversity_report(population).lines(population)))


def _dispatch(parsed: argparse.Namespace) -> int:
    if "run" in parsed:  # A command that has no recipe.
        return FAILED if parsed.run(parsed) else DONE
    flags = {name: getattr(parsed, name, None) for name in SETTINGS}
    flags |= {name: as_path(flags[name]) for name in _PATHS}
    flags["clips"] = flags["clips"] and tuple(map(as_path, flags["clips"]))
    parsed.action(read_recipe(as_path(parsed.recipe), parsed.set).overridden(**flags), parsed)
    return DONE


def main(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if not arguments:
        _parser().print_help(sys.stderr)
        return BAD_INPUT
    parsed = argparse.Namespace(command="")
    try:
        with interruptible(), listening(tell):
            return _dispatch(_parser().parse_args(arguments, parsed))
    except SystemExit:  # After --help or --version.
        return DONE
    except GeneticError as error:
        print(f"error: {error}", file=sys.stderr)
        return FAILED if isinstance(error, WorkerError) else BAD_INPUT
    except KeyboardInterrupt:
        print(
            f"Interrupted. {_KEPT if parsed.command in _RESUMING else 'Nothing was changed.'}",
            file=sys.stderr,
        )
        return INTERRUPTED
    except BrokenPipeError:  # A reader may stop early, but a check that was cut off has not passed.
        return FAILED if parsed.command == "verify" else DONE
    except Exception:
        traceback.print_exc()
        print(
            f"error: this is a fault in Genetic Characters {VERSION}. Please report the lines above.",
            file=sys.stderr,
        )
        return FAILED


def run() -> NoReturn:
    """The `genetic` program. It leaves abruptly, because bpy 4.x can hang as Python shuts down."""
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(code)
