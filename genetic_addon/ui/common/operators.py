"""The operators' base classes: a poll that says why, errors as reports, progress, and Esc."""

from __future__ import annotations

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import Context, Event, Operator

from ...diagnostics import Diagnostic, GeneticError, gathered, listening
from ...jobs.arguments import as_path
from ...jobs.progress import Progress, Steps, finish
from .. import upkeep
from .state import active_character, species_block_in, transient

_SLICE = 0.2
"""A modal job works for this many seconds before it lets Blender handle events."""
_OUT_OF_MEMORY = "The memory ran out. Lower the count, or close other programs."
PATH_OPTIONS: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


class Action(Operator):
    """An operator that runs at once. Subclasses give `run`, and `why_disabled` for a poll of their own."""

    bl_options = {"REGISTER", "UNDO"}
    _heard = cast("tuple[Diagnostic, ...]", ())  # Blender would take an annotation for a property.

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        """Return why the operator cannot run now, or an empty string if it can."""
        return "" if species_block_in(context) else "There is no species yet. Load the sample, or make one"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if why_disabled := cls.why_disabled(context):
            cls.poll_message_set(why_disabled)
        return not why_disabled

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Any:
        upkeep.settle()
        try:
            with listening(self.hear):
                self.run(context)
        except GeneticError as error:
            return self.refuse(error)
        except MemoryError:
            return self.refuse(GeneticError(_OUT_OF_MEMORY))
        return self.done()

    def refuse(self, error: GeneticError) -> set[str]:
        self._show_warnings()
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def hear(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Show notes at once, and keep warnings for the end: the status bar shows only the last report."""
        # A modal job listens anew for each slice of its work, so only the operator knows what is a repeat.
        heard = set(self._heard)
        new = [one for one in diagnostics if one not in heard]
        self._heard = (*self._heard, *new)
        for note in gathered(one for one in new if one.grade != "warning"):
            self.report({"INFO"}, str(note))

    def _show_warnings(self) -> None:
        for warning in gathered(one for one in self._heard if one.grade == "warning"):
            self.report({"WARNING"}, str(warning))
        self._heard = ()

    def done(self) -> set[str]:
        self._show_warnings()
        transient.problem = ("", "")
        upkeep.sync()
        upkeep.redraw()
        return {"FINISHED"}

    def say(self, text: str) -> None:
        self.report({"INFO"}, text)

    def share(self, settings: Any) -> None:
        """Take what the caller left out from a panel's settings, and show the rest there."""
        for name in settings.bl_rna.properties.keys():  # noqa: SIM118
            if name not in ("rna_type", "name") and name in self.properties.bl_rna.properties:
                given = self.properties.is_property_set(name)
                source, target = (self, settings) if given else (settings, self)
                if not given or getattr(target, name) != getattr(source, name):
                    setattr(target, name, getattr(source, name))


class DialogAction(Action):
    """An operator that first asks for its properties in a dialog."""

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)


def needs_character(context: Context) -> str:
    return "" if active_character(context) else "Click on a spawned character first"


def needs_object_mode(context: Context) -> str:
    return "" if context.mode == "OBJECT" else "Go to Object Mode first"


class Job(Action):
    """An operator made of `steps`. A button shows its progress and lets Esc stop it; a script waits."""

    stopped = "Stopped. Nothing was changed"

    def steps(self, context: Context) -> Steps[None]:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        finish(self.steps(context))

    def invoke(self, context: Context, event: Event) -> Any:
        return self.start(context)

    def start(self, context: Context) -> Any:
        if bpy.app.background or context.window is None:
            return Action.execute(self, context)
        upkeep.settle()
        self._steps = self.steps(bpy.context)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.window.cursor_modal_set("WAIT")
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if event.type == "ESC":
            self.cancel(context)
            self._show_warnings()
            self.report({"WARNING"}, self.stopped)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}  # The job holds Blender data, which an edit or an undo could free.
        try:
            with listening(self.hear):
                self._show(context, self._advance())
        except StopIteration:
            self.cancel(context)
            return self.done()
        except Exception as error:
            self.cancel(context)
            if isinstance(error, GeneticError):
                return self.refuse(error)
            if isinstance(error, MemoryError):
                return self.refuse(GeneticError(_OUT_OF_MEMORY))
            raise
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if not hasattr(self, "_steps"):  # A dialog or the file browser was dismissed before any work.
            return
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        if context.window:
            context.window.cursor_modal_restore()
        self._show(context, None)

    def _advance(self) -> Progress:
        """Work for one slice, but stop at a new task, so that it is shown before it takes its seconds."""
        end, task = time.monotonic() + _SLICE, transient.progress and transient.progress.task
        progress = next(self._steps)
        while progress.task == task and time.monotonic() < end:
            progress = next(self._steps)
        return progress

    def _show(self, context: Context, progress: Progress | None) -> None:
        transient.progress = progress
        if context.workspace:
            context.workspace.status_text_set(progress and f"{progress_text(progress)}    Esc stops")
        upkeep.redraw()


def progress_text(progress: Progress) -> str:
    return progress.task + (f": {progress.done:,} of {progress.total:,}" if progress.total else "…")


class FileAction:
    """A mixin for an operator that asks for one file. `suffix` is added to a name that lacks it."""

    suffix = ""
    filepath: bpy.props.StringProperty(
        name="File", description="The file's path", subtype="FILE_PATH", options=PATH_OPTIONS
    )

    def invoke(self, context: Context, event: Event) -> Any:
        if not self.filepath and (species_block := species_block_in(context)):
            self.filepath = bpy.path.clean_name(species_block.name.removesuffix(" (species)")) + self.suffix
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def path(self) -> Path:
        if path := as_path(bpy.path.ensure_ext(self.filepath, self.suffix) if self.filepath else None):
            return path
        raise GeneticError(f"No file is given. Choose a {self.suffix} file.")


class AskingJob(Job):
    """A job that first asks for its properties in a dialog."""

    _asked = False

    def invoke(self, context: Context, event: Event) -> Any:
        self._asked = True
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Context) -> Any:
        return self.start(context) if self._asked else super().execute(context)
