"""Loading a user's mind script without adding it to `sys.modules`, which the extensions platform forbids."""

from __future__ import annotations

import builtins
import contextlib
import importlib.machinery
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ...diagnostics import GeneticError
from . import script_names
from .minds import MindMaker

_PUBLIC_NAME, _PACKAGE = "genetic_addon", __name__.rsplit(".", 3)[0]
"""Scripts import the first. Installed as an extension, the package really has a longer name."""


def load_script(path: Path) -> MindMaker:
    """Run the file, and return its function `mind`."""
    script = ModuleType(script_names.__name__)

    def build_class(*args: Any, **keywords: Any) -> Any:
        # `dataclass` resolves annotations such as "ClassVar" in the module that the class names as its own.
        vars(script_names).update({name: x for name, x in vars(script).items() if not name.startswith("__")})
        return builtins.__build_class__(*args, **keywords)

    # The script's functions keep these built-ins, so an import inside one works after loading too.
    own = {**vars(builtins), "__import__": _import, "__build_class__": build_class}
    vars(script).update(__file__=str(path), __builtins__=own)
    with blaming(path):
        importlib.machinery.SourceFileLoader(script.__name__, str(path)).exec_module(script)
    if not callable(maker := getattr(script, "mind", None)):
        remedy = "Define mind(agent, scenery), which returns a mind."
        raise GeneticError(f"{path} has no function 'mind'. {remedy}")
    return maker


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    """Import as Python does, but take `genetic_addon` to mean this package."""
    if level or name.partition(".")[0] != _PUBLIC_NAME:
        return __import__(name, globals, locals, fromlist, level)
    module = __import__(_PACKAGE + name.removeprefix(_PUBLIC_NAME), fromlist=fromlist)
    return module if fromlist else importlib.import_module(_PACKAGE)


@contextlib.contextmanager
def blaming(script: Path | None) -> Iterator[None]:
    """Turn an exception that passed through the user's script into an error that names its line there."""
    try:
        yield
    except GeneticError:
        raise
    except Exception as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(script)]
        if isinstance(error, SyntaxError) and error.filename == str(script):
            lines.append(error.lineno)
        if not lines:
            raise
        fault = f"{type(error).__name__}: {error}"
        raise GeneticError(f"{script}, line {lines[-1]}: {fault}. Correct it there.") from error
