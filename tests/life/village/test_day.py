"""Life in Uruk, with a stand-in for the bodies."""

import json
import math
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks import village_study as study
from benchmarks.village_minds import live
from genetic_addon.diagnostics import GeneticError
from genetic_addon.life.messages import Express, GoTo
from genetic_addon.life.record import Event
from genetic_addon.life.village.diary import clock, read_diary
from support.village import KINDS, URUK, agents, scenery, village, with_genes

DAY = 1440


def lived(people, minutes, where=None, **settings):
    where = where or scenery()
    made = village(where, people, **settings)
    before, commands = study.holdings(made), []
    lives = live(made, where, minutes, commands=commands)
    breaches = study.breaches(made, before, lives, minutes * 60)
    return SimpleNamespace(made=made, before=before, lives=lives, commands=commands, breaches=breaches)


def counted(lives):
    return Counter(event.action for events in lives for event in events if "seconds" in event.details)


@pytest.fixture(scope="module")
def day():
    return lived(agents(40), DAY)


def test_a_day_has_no_starving_deadlock_trespass_or_goods_from_nowhere(day):
    assert day.breaches == [] and day.made.notes == []
    wanted = {
        "Eat",
        "Drink",
        "Sleep",
        "Pray",
        "Trade",
        "Fish",
        "Row",
        "Work",
        "MakeSpear",
        "BuySpear",
        "Play",
    }
    assert wanted <= set(counted(day.lives))


def test_the_audit_finds_a_trespass_and_a_forgery(day):
    child = next(n for n, mind in enumerate(day.made.minds) if mind.person.role.name == "child")
    lives = [list(events) for events in day.lives]
    lives[child] += [
        Event(DAY * 60, "enter", {"scene": "Court", "through": ["Street"]}),
        Event(DAY * 60, "Rule", {"scene": "Court", "state": "open", "made": {"pot": 1}}),
    ]
    found = " ".join(study.breaches(day.made, day.before, lives, DAY * 60))
    assert "went from Street to Court" in found and "Rule made" in found and "its events give" in found


def test_all_sleep_and_mostly_at_night(day):
    assert all(any(event.action == "Sleep" for event in events) for events in day.lives)
    assert study.night_share(day.lives, 8) > 0.9


def test_one_rows_while_the_other_fishes_in_the_same_boat(day):
    def trips(action, stand):
        events = [event for events in day.lives for event in events if event.action == action]
        assert events and {event.details["stand"] for event in events} == {stand}
        return sorted((e.details["place"], e.time + e.details["seconds"]) for e in events)

    for (boat, end), (other, same) in zip(trips("Row", 0), trips("Fish", 1), strict=True):
        assert boat == other and end == pytest.approx(same, abs=0.02)


def test_feelings_show_on_the_face(day):
    shown = {command.expression for _, _, command in day.commands if isinstance(command, Express)}
    assert {"happy", "frustrated", "tired", "content"} <= shown


@pytest.mark.parametrize(("start", "most"), [("", 0.5), (", met_at = 8", 0.75)], ids=["any day", "just fed"])
def test_mealtimes_spread_where_equal_rates_make_them_coincide(start, most):
    people, where = agents(24), scenery(URUK.replace("hours = 5 }", f"hours = 5{start} }}"))
    alike = with_genes(people, hunger_rate=1.0, thirst_rate=1.0, fatigue_rate=1.0, comfort_rate=1.0)
    inherited, equal = (study.busiest_meal(lived(each, 360, where).lives) for each in (people, alike))
    assert equal > 0.9 and inherited < most


@pytest.mark.parametrize(("count", "kinds"), [(10, 4), (200, 15)])
def test_the_first_two_minutes_look_alive(count, kinds):
    run = lived(agents(count), 2)
    assert len(counted(run.lives)) >= kinds
    walkers = {n for _, n, command in run.commands if isinstance(command, GoTo) and command.stand is not None}
    assert sum(run.made.starts[n][1] is None for n in walkers) >= count / 10
    assert np.ptp([mind.notebook.entries()[0].needs["hunger"] for mind in run.made.minds]) > 0.5
    taken = [start for start in run.made.starts if start[1] is not None]
    assert len(set(taken)) == len(taken)


def test_the_same_seed_gives_the_same_life_and_another_does_not():
    first, again, other = (lived(agents(8), 60, seed=seed).lives for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_handful_live_through_a_day(count):
    assert lived(agents(count), DAY).breaches == []


def test_roles_are_dealt_by_sex_age_limits_and_shares_whatever_the_order():
    people = agents(150)
    roles, backward = (
        {mind.person.agent.id: mind.person.role.name for mind in village(scenery(), each).minds}
        for each in (people, people[::-1])
    )
    counts = Counter(roles.values())
    assert roles == backward and counts["king"] == 1 and 1 <= counts["priest"] <= 6
    assert counts["pot-maker"] / counts["spear-maker"] == pytest.approx(1.8, abs=0.2)
    for agent in people:
        assert (roles[agent.id] == "child") == (agent.age < 14)
        assert agent.sex == {"wife": "female", "fisherman": "male", "king": "male"}.get(
            roles[agent.id], agent.sex
        )


def test_a_sparse_set_is_lived_in_with_notes_that_name_what_is_missing():
    kinds = {kind: KINDS[kind] for kind in ("DatePalm", "Temple", "Bench")} | {"Throne": (1, 0)}
    run = lived(agents(6), DAY, scenery(kinds=kinds), walled={"Temple.000"})
    notes = " | ".join(map(str, run.made.notes))
    assert "Temple.000: No path" in notes and "Throne.000: There is nowhere to stand" in notes
    assert "helps with thirst" in notes and "Cook, Drink" in notes
    assert [breach.split()[0] for breach in run.breaches] == ["thirst"]
    assert {"Search", "Eat", "Sleep"} <= set(counted(run.lives))


def test_a_set_without_annotations_and_one_without_an_institution():
    assert counted(lived(agents(3), 30, scenery(kinds={})).lives)
    assert village(scenery(institution=""), agents(1)) is None


def test_a_blocked_well_is_given_up_for_the_other():
    made = village(where := scenery(), agents(10))
    events = [event for events in live(made, where, 300, blocked={"Well.000"}) for event in events]
    assert any(event.details.get("reason") == "Well.000 cannot be reached" for event in events)
    assert {event.details["place"] for event in events if event.action == "Drink"} == {"Well.001"}


def test_the_diary_gives_needs_plan_and_reason_at_any_moment_of_the_window(day):
    index, meal = next((n, e) for n, events in enumerate(day.lives) for e in events[40:] if e.action == "Eat")
    id, seconds = day.made.minds[index].person.agent.id, meal.details["seconds"]
    diary = read_diary(day.made.diary(id, meal.time, meal.time + seconds))
    first, middle = diary.at(0), diary.at(seconds / 2)
    assert first.doing == first.plan[first.step] == "Eat" and "hunger is at" in first.why
    assert middle.needs["hunger"] == pytest.approx(first.needs["hunger"] / 2, rel=0.01)
    assert len(diary.entries) <= 2 and clock(23.5, 3660) == "00:31"
    assert json.loads(json.dumps(day.made.traits(id)))["role"] == diary.role
    for text, words in (('{"format": 2}', "newer"), ('{"format": 1}', "damaged"), ("[]", "damaged")):
        with pytest.raises(GeneticError, match=words):
            read_diary(text)


@pytest.mark.parametrize(
    "change",
    [{"time": 10**400}, {"step": "1"}, {"slopes": {}}, {"doing": 3}, {"goods": {"pot": math.nan}}],
    ids=lambda change: next(iter(change)),
)
def test_a_diary_with_a_damaged_later_entry_is_refused(day, change):
    data = json.loads(day.made.diary(day.made.minds[0].person.agent.id, 0, 7200))
    data["entries"][-1] |= change
    with pytest.raises(GeneticError, match="damaged"):
        read_diary(json.dumps(data))


def test_the_chart_has_a_row_for_each_and_keeps_names_as_text(day):
    people = [replace(mind.person.agent, name="<b>&\x01") for mind in day.made.minds]
    record = SimpleNamespace(agents=people, events=day.lives, tracks=SimpleNamespace(times=[0, DAY * 60]))
    chart = ElementTree.fromstring(day.made.files(record)["day.svg"])
    assert [row[0].text for row in chart.findall("{*}g")] == ["<b>&"] * 40
    assert {"Sleep", "pot-maker", "12:00", "00:00", "<b>&"} <= {
        text.text for text in chart.findall("{*}text")
    }
    colours = np.array([list(bytes.fromhex(area.get("fill")[1:])) for area in chart.findall("{*}polygon")])
    gaps = np.linalg.norm(colours[:, None] - colours, axis=2)[np.triu_indices(len(colours), 1)]
    assert len(colours) > 25 and gaps.min() > 40


@pytest.mark.slow
def test_150_live_a_whole_day():
    assert lived(agents(150), DAY).breaches == []
