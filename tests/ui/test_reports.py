"""A modal job shows each diagnostic once, and ends on a warning, which the status bar then keeps."""

from inspect import isfunction
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from genetic_addon.diagnostics import Diagnostic, GeneticError, report
from genetic_addon.jobs.progress import Progress
from genetic_addon.ui.common.operators import Action, Job

WARNING = ("WARNING", "Skin, Hair: it is linked")


def run_modal(events, error=None):
    """Feed events to a job of three slices, and return its reports. Without a window, Blender sends none."""
    methods = {name: one for base in (Action, Job) for name, one in vars(base).items() if isfunction(one)}
    job, shown = type("Unregistered", (), methods)(), []

    def steps():
        for task, material in (("First", "Skin"), ("Second", "Hair"), ("Third", "Skin")):
            report(
                [Diagnostic("warning", material, "it is linked"), Diagnostic("note", "Toy", "it is small")]
            )
            yield Progress(task)
        if error:
            raise error
        job.say("Done")

    job._heard, job._steps, job._timer, job.stopped = (), steps(), None, "Stopped"
    job.report = lambda grades, text: shown.append((*grades, text))
    for event in events:
        job.modal(MagicMock(), SimpleNamespace(type=event))
    return shown


@pytest.mark.parametrize(
    ("last", "error", "ending"),
    [
        ("TIMER", None, [("INFO", "Done"), WARNING]),
        ("TIMER", GeneticError("No room"), [WARNING, ("ERROR", "No room")]),
        ("ESC", None, [WARNING, ("WARNING", "Stopped")]),
    ],
)
def test_warnings_of_all_slices_are_shown_once_however_the_job_ends(addon, last, error, ending):
    assert run_modal(["TIMER"] * 3 + [last], error) == [("INFO", "Toy: it is small"), *ending]
