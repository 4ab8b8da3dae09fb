"""The commands, the same for `genetic` and for `blender --command genetic`."""

from __future__ import annotations

import argparse
import contextlib
import difflib
import gc
import io
import json
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ..diagnostics import GeneticError, listening
from ..formats.recipe import OPTIONS, Recipe, read_recipe
from ..formats.temporary import temporary_folder, temporary_variables
from ..jobs.arguments import as_path, with_arguments
from ..jobs.export.tasks import WorkerError
from ..jobs.inspect import describe_species, report_lines
from ..jobs.loaded_species import load_species
from ..version import VERSION
from .crowd import add_breed, add_crowd, add_verify
from .terminal import interruptible, tell

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
_SOURCE = (
    "a .blend, .glb, .gltf, .vrm or .fbx; several, or a folder of them, are parents "
    "(default: the open file, or else the sample villagers)"
)
_SET = "any setting of a recipe, such as mutation.level=0.1; repeatable"
_RESUMING = ("crowd", "simulate", "demo")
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
            remedy = "Give all sources together, and put quotes around a path that has spaces"
            self.error(f"'{unknown[0]}' is one argument too many. {remedy}")
        if unknown:
            flag = unknown[0].partition("=")[0]
            near = difflib.get_close_matches(flag.lower(), self._option_string_actions, n=1, cutoff=0.75)
            self.error(f"There is no option {flag}" + (f". The nearest is {near[0]}" if near else ""))
        return parsed, unknown


def _parser(wanted: str = "") -> _Parser:
    """Return the parser. For a `wanted` command that needs neither, hybrids and simulation are not loaded."""
    parser = _Parser(prog="genetic", description="Breed families and crowds from a few Blender characters.")
    parser.add_argument("--version", action="version", version=f"Genetic Characters {VERSION}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND", dest="command")

    def command(name: str, action: Callable[[Recipe, argparse.Namespace], None], about: str) -> _Parser:
        """Add a command that takes a source and a recipe, and return its parser."""
        sub = commands.add_parser(name, help=about, description=about)
        sub.set_defaults(action=action)
        add = sub.add_argument
        add("source", nargs="*", metavar="SOURCE", help=_SOURCE)
        add("--recipe", metavar="FILE", help="a file of settings, or a crowd.json; flags override it")
        add("--set", action="append", default=[], metavar="KEY=VALUE", help=_SET)
        return sub

    inspect = command(
        "inspect", _inspect, "List the genes, parts and clips found, and what was left out and why."
    )
    inspect.add_argument("--json", action="store_true", help="print data instead of a table")
    add_breed(command)
    add_crowd(command)
    add_verify(commands)
    if wanted in commands.choices:
        return parser
    from .demo import add_demo
    from .hybrid import add_hybrid
    from .simulate import add_simulate

    add_hybrid(commands)
    add_simulate(command)
    add_demo(command)
    return parser


def _inspect(recipe: Recipe, arguments: argparse.Namespace) -> None:
    data = describe_species(load_species(recipe))
    print(json.dumps(data, indent=1) if arguments.json else "\n".join(report_lines(data)))


def _dispatch(parsed: argparse.Namespace) -> int:
    if "run" in parsed:  # A command that has no recipe.
        return FAILED if parsed.run(parsed) else DONE
    flags = {name: getattr(parsed, name, None) for name in OPTIONS}
    parsed.action(with_arguments(read_recipe(as_path(parsed.recipe), parsed.set), **flags), parsed)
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
            return _dispatch(_parser(arguments[0]).parse_args(arguments, parsed))
    except SystemExit:  # After --help or --version.
        return DONE
    except GeneticError as error:
        print(f"error: {error}", file=sys.stderr)
        return FAILED if isinstance(error, WorkerError) else BAD_INPUT
    except KeyboardInterrupt:
        outcome = _KEPT if parsed.command in _RESUMING else "Nothing was changed."
        print(f"Interrupted. {outcome}", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # A reader may stop early, but a check that was cut off has not passed.
        return FAILED if parsed.command == "verify" else DONE
    except MemoryError:
        remedy = "Lower the count, close other programs, or raise the memory limit."
        print(f"error: The memory ran out. {remedy}", file=sys.stderr)
        return FAILED
    except Exception:
        traceback.print_exc()
        message = f"this is a fault in Genetic Characters {VERSION}. Please report the lines above."
        print(f"error: {message}", file=sys.stderr)
        return FAILED


def run() -> NoReturn:
    """The `genetic` program. It leaves abruptly, because bpy 4.x can hang as Python shuts down."""
    gc.set_threshold(20_000)  # Or the collector would search all that is loaded, again and again.
    with contextlib.ExitStack() as stack:
        # Blender removes its session folder only in an orderly exit, so it is put inside one of ours.
        with contextlib.suppress(GeneticError, OSError):  # A command may need no temporary files.
            folder = stack.enter_context(temporary_folder())
            os.environ.update(temporary_variables(folder))
            tempfile.tempdir = str(folder)
        code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(code)
