"""A long computation under a button: the job goes on yielding, and closing it ends the computation."""

import threading

import pytest

from genetic_addon.diagnostics import GeneticError, listening, warn
from genetic_addon.jobs.helper_thread import computed, on_main_thread, responsive
from genetic_addon.jobs.progress import finish


def test_a_script_starts_no_thread():
    assert finish(computed("Working", threading.get_ident)) == threading.get_ident()


def test_blenders_part_runs_on_the_main_thread_and_warnings_arrive_there():
    def work():
        warn("Look out.")
        return threading.get_ident(), on_main_thread(threading.get_ident)()

    heard = []
    with responsive(), listening(lambda found: heard.append((str(*found), threading.get_ident()))):
        helper, main = finish(computed("Working", work))
    assert helper != main == threading.get_ident()
    assert heard == [("Look out.", main)]


def test_an_error_reaches_the_job():
    def refuse():
        raise GeneticError("No.")

    with responsive(), pytest.raises(GeneticError, match="No"):
        finish(computed("Working", on_main_thread(refuse)))


@pytest.mark.parametrize("step", [int, on_main_thread(int)])
def test_closing_the_job_ends_an_endless_computation_and_lets_it_clear_up(step):
    started, cleared, threads = threading.Event(), [], threading.active_count()

    def work():
        try:
            while True:
                started.set()
                step()
        finally:
            cleared.append(True)

    with responsive():
        steps = computed("Working", work)
        while not started.is_set():
            assert next(steps).task == "Working"
        steps.close()
    assert cleared and threading.active_count() == threads
