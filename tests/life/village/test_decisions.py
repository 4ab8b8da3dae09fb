"""Plans, personality, and protocols that decide what happens."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks import village_study as study
from benchmarks.village_minds import live
from genetic_addon.formats.simulation.institution import read_institution
from genetic_addon.formats.simulation.smart_objects import read_annotations
from genetic_addon.formats.text.toml_source import TomlSource
from genetic_addon.life.record import Event
from genetic_addon.life.village.institution import Duty, Transition
from genetic_addon.life.village.meetings import Gate, Ticket
from genetic_addon.life.village.personality import TRAITS
from genetic_addon.life.village.planning import LONGEST_PLAN, MOST_NODES, Planner
from genetic_addon.life.village.repertoire import steps_of
from support.village import KINDS, PLACES, SAMPLES, URUK, agents, scenery, village, with_genes


def plans(role, goal, have, text=URUK):
    institution = read_institution(TomlSource(text, "test"))
    steps = steps_of(institution, read_annotations(PLACES, "places"))
    found = Planner(institution, institution.roles[role], steps).plans(
        institution.needs.get(goal, goal), have
    )
    return [" ".join(step.name for step in plan) for plan in found]


def changed(*pairs):
    text = URUK
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def only(role, *pairs):
    """Uruk, where all take one role."""
    king, priest = ("least = 1\nmost = 1", "most = 1"), ("least = 1\nmost = 6", "most = 6")
    return changed(king, priest, (f"[roles.{role}]", f"[roles.{role}]\nleast = 99"), *pairs)


def men(count, **genes):
    return [replace(agent, sex="male", age=30) for agent in with_genes(agents(count), **genes)]


def lives(text, people, minutes, **options):
    where = scenery(text, **options)
    return live(village(where, people), where, minutes)


def names(events):
    return [event.action for event in events]


def test_the_pot_makers_plan_is_found_by_search_from_what_he_has():
    trade = Duty("earn", "Trade")
    assert plans("pot-maker", trade, {}) == ["AddWater MakeClay Work Trade"]
    assert plans("pot-maker", trade, {"clay": 1}) == ["Work Trade"]
    assert "AddWater MakeClay Work Trade Eat" in plans("pot-maker", "hunger", {})
    no_water = changed(('"water -= 1, clay += 1"', '"clay += 1"'))
    assert plans("pot-maker", trade, {}, no_water) == ["MakeClay Work Trade"]


def test_plans_stay_within_the_role_and_follow_the_protocol():
    assert set(plans("child", "hunger", {})) == {"Beg Eat", "GetShare Eat", "Search Eat", "Steal Eat"}
    assert plans("wife", Duty("earn", "Trade"), {"pot": 1}) == []
    assert plans("wife", Duty("prayer", "Pray"), {}) == ["Bow Pray"]
    assert "Propose (Agree) BuySpear (Propose) Agree Fish" in plans(
        "fisherman", Duty("", "Fish"), {"fish": 1}
    )


def test_a_scene_behind_another_is_entered_only_through_its_protocol():
    gate = '[[transitions]]\nfrom = "Worship"\nto = "Court"\n\n# ---- Duties'
    text = changed(('"Worship", "Court"]\n', '"Worship"]\n'), ("# ---- Duties", gate))
    events = lives(text, men(1), 300)[0]
    scenes = [event.details["scene"] for event in events if event.action == "enter"]
    assert "Court" in scenes
    assert all(scenes[n - 1] == "Worship" for n, scene in enumerate(scenes) if scene == "Court")


@pytest.mark.slow
def test_search_is_bounded():
    goods = "".join(f"g{n} = {{}}\n" for n in range(20))
    actions = "".join(f'A{n} = {{ then = "g{n} += 1", anywhere = true }}\n' for n in range(20))
    wants = ", ".join(f"g{n}" for n in range(20))
    steps = ", ".join(f'{{ action = "A{n}" }}' for n in ("", *range(20)))
    text = (
        f'start = "S"\n[roles.r]\n[goods]\n{goods}[actions]\n{actions}'
        f'A = {{ when = "{wants}", anywhere = true }}\n[scenes.S]\nprotocol = [{steps}]'
    )
    institution = read_institution(TomlSource(text, "test"))
    planner = Planner(institution, institution.roles["r"], steps_of(institution, {}))
    assert LONGEST_PLAN < 20 and planner.plans(Duty("", "A"), {}) == () and planner.expanded == MOST_NODES


def test_a_lone_fisherman_waits_for_nobody_and_is_named():
    made = village(where := scenery(only("fisherman")), men(1))
    assert "wait" not in names(live(made, where, 240)[0])
    assert "Fishing, Barter: Too few have the roles" in " ".join(map(str, made.notes))


def test_a_fisherman_whom_nobody_joins_waits_in_vain_and_does_something_else():
    young = [
        (f'"{act}", roles = ["fisherman"]', f'"{act}", roles = ["fisherman"], when = "age < 40"')
        for act in ("Fish", "Row")
    ]
    first, second = men(2, hunger_rate=0)
    events, _ = lives(only("fisherman", *young), [first, replace(second, age=50)], 240)
    assert not {"Row", "Fish", "Propose"} & set(names(events))
    failure = next(n for n, e in enumerate(events) if e.details.get("reason") == "no party came together")
    waited = next(event for event in events if event.action == "wait")
    assert events[failure].time - waited.time == pytest.approx(12 * 60, abs=10)
    assert events[failure + 1].action == "plan"


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        (('to = "ashore", after = 6', 'to = "ashore", after = 0.01'), "time-out"),
        (('when = "frustration < 0.7"', 'when = "hour < 8.001"'), "Refuse"),
    ],
)
def test_a_time_out_or_a_refusal_ends_the_trip(change, ending):
    eager = ('roles = ["fisherman"], weight = 8', 'roles = ["fisherman"], weight = 9999')
    text = only("fisherman", change, eager, ("spear = [0, 2]", "spear = 1"))
    pair = men(2, hunger_rate=0, thirst_rate=0, comfort_rate=0)
    happened = [name for events in lives(text, pair, 30) for name in names(events)]
    assert ending in happened and "Fish" not in happened


def test_an_and_transition_can_send_its_party_to_different_scenes_at_one_moment():
    text = """
        start = "Yard"
        roles = { bell = { least = 1, most = 1 }, monk = { share = 1 } }
        actions = { Ring = { anywhere = true }, Sing = { anywhere = true } }
        duties = { ring = { do = "Ring", roles = "bell" }, sing = { do = "Sing", roles = "monk" } }
        scenes.Yard = {}
        scenes.Tower = { final = "rung", protocol = [{ to = "rung", action = "Ring" }] }
        scenes.Choir = { final = "sung", protocol = [{ to = "sung", action = "Sing" }] }
        transitions = [
            { kind = "and", from = "Yard", to = ["Tower", "Choir"], party = ["bell", "monk"] },
            { from = ["Tower", "Choir"], to = "Yard" },
        ]
    """
    times = [[e.time for e in each if "seconds" in e.details] for each in lives(text, men(2), 10, kinds={})]
    assert len(times[0]) > 3 and times[0][:4] == pytest.approx(times[1][:4], abs=8.1)


def test_of_two_with_the_same_joint_duty_one_takes_the_other_part():
    rowing = ('rowing = { do = "Row", roles = ["fisherman"], weight = 8 }', "")
    pair = men(2, hunger_rate=0)
    happened = [name for events in lives(only("fisherman", rowing), pair, 180) for name in names(events)]
    assert happened.count("Row") == happened.count("Fish") > 0


def test_one_who_has_waited_in_vain_comes_back_when_another_waits():
    _, events = lives(only("fisherman"), men(2), 120)
    failed = next(event.time for event in events if event.details.get("reason") == "no party came together")
    assert any(event.action in ("Row", "Fish") and 0 < event.time - failed < 1800 for event in events)


def test_a_party_is_seated_so_that_all_fit():
    flexible, fixed = Ticket("a", {}, {0: (), 1: ()}), Ticket("b", {}, {0: ()})
    gate = Gate(Transition(("A",), ("B",), party=("x", "x")), [fixed, flexible])
    assert gate.party_with(flexible) == [fixed, flexible]
    assert Gate(gate.transition, [fixed]).party_with(Ticket("c", {}, {0: ()})) is None


def test_a_part_that_may_stand_anywhere_leaves_the_other_its_only_stand():
    places = PLACES.replace("stands = [0]\n", "").replace("stands = [1]", "stands = [0]")
    events = [e for each in lives(only("fisherman"), men(2), 240, annotations=places) for e in each]
    assert {(e.action, e.details["stand"]) for e in events if e.action in ("Row", "Fish")} == {
        ("Row", 1),
        ("Fish", 0),
    }


def test_an_institution_lives_on_a_set_that_was_annotated_for_another():
    text = """
        start = "Yard"
        needs.thirst = { hours = 1 }
        roles.monk = {}
        actions = { Drink = { then = "thirst = 0" }, Reap = { anywhere = true } }
        scenes.Yard.protocol = [{ action = "Drink" }, { action = "Reap" }]
    """
    made = village(where := scenery(text), men(2))
    assert ["neither it nor an open scene" in note.reason for note in made.notes] == [True]
    assert all("Drink" in names(events) for events in live(made, where, 90))


def test_an_objects_own_action_is_a_pastime_unless_it_brings_goods():
    offer = '[[offers]]\nobjects = "Well"\naction = "{}"\nthen = "{}"\n'
    places = offer.format("Gaze", "joy += 0.2") + offer.format("Pick", "food += 1")
    events = [
        e for each in lives(URUK, agents(4), 360, annotations=places, kinds={"Well": (1, 6)}) for e in each
    ]
    goals = {event.details.get("goal") for event in events}
    assert {"Gaze", "Pick"} <= set(names(events)) and "Gaze" in goals and "Pick" not in goals
    assert any(event.details.get("why", "").startswith("nothing helps with thirst") for event in events)


def test_remembering_full_places_changes_no_life():
    class Forgetful(set):
        def add(self, _):
            pass

    where = scenery(kinds={kind: (1, min(stands, 3)) for kind, (_, stands) in KINDS.items()})
    quick, plain = (village(where, agents(40)) for _ in range(2))
    plain.minds[0].person.commons.stands._full = Forgetful()
    assert live(quick, where, 240) == live(plain, where, 240)
    assert quick.minds[0].person.commons.stands._full


def test_an_objects_own_action_conditions_and_capacity_hold():
    places = (
        '[[offers]]\nobjects = "Well"\naction = "Splash"\nwhen = "hour > 9"\nthen = "thirst = 0"\n'
        "minutes = 10\ncapacity = 1"
    )
    where = scenery(annotations=places, kinds={"Well": (1, 6)})
    made = village(where, agents(8))
    times = sorted(e.time for events in live(made, where, 240) for e in events if e.action == "Splash")
    assert len(times) > 4 and times[0] > 3600 and min(map(float.__sub__, times[1:], times)) > 480
    assert any(note.subject == "Splash" for note in made.notes)


@pytest.mark.parametrize(
    ("traits", "first"),
    [
        (study.DIVERSE["mother"], "Beg"),
        (study.DIVERSE["father"], "Steal"),
        ((0, -0.5, 0.5, -0.2, 0.3), "Search"),
        ((0, 0.9, 0.4, 0, 0), "AddWater"),
    ],
)
def test_personality_chooses_how_to_get_food(traits, first):
    text = only("pot-maker", ("water = [0, 1], clay = [0, 1]", "water = 0"))
    person = village(scenery(text), men(1, **dict(zip(TRAITS, traits, strict=True)))).minds[0].person
    person.goods.update(dict.fromkeys(person.goods, 0))
    person.drives.levels["hunger"] = 1.2
    assert person.choose().plan[0].name == first


def test_frustration_makes_the_neurotic_give_up_sooner():
    def tries(neuroticism):
        hopeless = ('"take 1 food", chance = 0.6', '"take 1 food", chance = 0.01')
        hungry = ("hunger = { hours = 5 }", "hunger = { hours = 1, met_at = 0 }")
        traits = dict(zip(TRAITS, (0, 0.2, -0.5, 0.4, neuroticism), strict=True))
        (events,) = lives(only("pot-maker", hopeless, hungry), men(1, **traits), 90)
        chosen = [e.details for e in events if e.details.get("goal") == "hunger"]
        other = next((n for n, plan in enumerate(chosen) if plan["steps"][0] != "Beg"), len(chosen))
        return other, chosen[min(other, len(chosen) - 1)]["why"]

    (anxious, why), (calm, _) = tries(0.9), tries(-0.9)
    assert 1 <= anxious < calm and "frustration" in why


def test_the_study_counts_the_ways_that_are_really_used_against_hunger():
    def done(goal, *actions):
        return [Event(0, "plan", {"goal": goal}), *(Event(0, name, {"seconds": 1}) for name in actions)]

    events = [*done("hunger", "Beg"), *done("dates", "Search"), *done("hunger"), *done("hunger", "Eat")]
    events += done("hunger", "Work", "Trade", "Eat")
    assert study.ways_used(read_institution(TomlSource(URUK, "uruk")), events) == ["beg", "work"]


def test_the_papers_two_experiments_come_out_in_kind():
    institution = read_institution(TomlSource(URUK, "uruk"))
    litters = [study.experiment(institution, study.DIVERSE, seed) for seed in range(1, 11)]
    diverse = sum((litter[2] for litter in litters), Counter())
    assert litters[0][:2] == ("beg", "steal") and set(diverse) == set(study.WAYS)
    assert diverse["steal"] < 100 and 250 < diverse["work"] + diverse["search"] < 550
    mother, father, similar = study.experiment(institution, study.SIMILAR, 1)
    assert (mother, father) == ("beg", "search") and similar["beg"] > 50 and 0 < similar["work"] < 20


def test_the_manuals_institution_lives_and_its_annotation_is_read():
    page = (SAMPLES.parent / "docs" / "village.md").read_text(encoding="utf-8")
    institution, annotation = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    happened = {name for events in lives(institution, men(4), 360, kinds={}) for name in names(events)}
    assert {"Drive", "Throw", "Share", "Eat"} <= happened
    assert read_annotations(annotation, "manual")["Well"][0].capacity == 2
