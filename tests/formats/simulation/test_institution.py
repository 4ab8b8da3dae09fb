"""The institution's file, the annotations, and what is said of their mistakes."""

import contextlib
import math
import re
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from genetic_addon.diagnostics import GeneticError, listening
from genetic_addon.formats.simulation.institution import read_institution
from genetic_addon.formats.simulation.smart_objects import offers_text, read_annotations, read_offers
from genetic_addon.formats.text.toml_source import TomlSource
from genetic_addon.formats.text.toml_text import to_toml
from genetic_addon.jobs.simulate.village import check_village
from genetic_addon.life.locomotion.rules import Rules
from genetic_addon.life.village.institution import Offer
from genetic_addon.life.village.language import Condition, Effect, conditions, effects
from support.village import PLACES, URUK, agents, scenery, village

JUNK = st.sampled_from(
    [
        0,
        -1,
        2.5,
        10**30,
        math.inf,
        math.nan,
        True,
        "",
        "x",
        "Street",
        "king",
        "pot += 1",
        [],
        [1],
        ["x", "x"],
        {},
    ]
)


@pytest.mark.parametrize(
    ("old", "new", "words", "line"),
    [
        ('"Bake", roles = ["wife"] }', '"Bake", roles = ["wive"] }', "role 'wive'.*mean 'wife'", "wive"),
        ('parent = "citizen"\nages = [14', 'parent = "citizn"\nages = [14', "role 'citizn'", "citizn"),
        ('"fisherman", "spear-maker"]\nwait', '"fisherman", "smith"]\nwait', "role 'smith'", "smith"),
        ("[roles.citizen]", '[roles.citizen]\nparent = "king"', "descends from itself", "[roles.citizen]"),
        (
            '"bowed", to = "blessed", action = "Pray"',
            '"knelt", action = "Pray"',
            "'knelt'.*unreachable",
            "knelt",
        ),
        ('    { from = "bowed", to = "blessed", after = 3 },\n', "", "'bowed'.*for ever", 'to = "bowed"'),
        ('"Worship", "Court"]\n', '"Worship"]\n', "scene 'Court' is unreachable", "[scenes.Court]"),
        ('"Court", "Fishing", "Barter"]', '"Fishing", "Barter"]', "never get back", "[scenes.Court]"),
        (
            "[needs]",
            "[needs]\nboredom = { hours = 2 }",
            "Nothing satisfies the goal 'boredom'.*`boredom = 0`",
            "boredom",
        ),
        ('"give 1 pot,', '"give 1 fish,', "goal 'earn'.*no plan of up to 12 steps leads to Trade", "earn ="),
        (
            '"Rule", roles = ["king"]',
            '"Rule", roles = ["wife"]',
            "goal 'court' for the role 'wife'. Open Rule to this role",
            "court =",
        ),
        ('"clay -= 1, pot += 1"', '"cley -= 1"', "'cley'.*mean 'clay'", "cley"),
        ('"clay -= 1, pot += 1"', '"pot = 3"', "'pot' is counted", "pot = 3"),
        ('"fear < 0.4"', '"fear < 0.4 or joy"', "Cannot read the condition", "or joy"),
        ("share = 16", "shaer = 16", "unknown key 'shaer'", "shaer"),
        ("wait = 10", "wait = -1", "wait is -1", "wait = -1"),
        ('["fisherman", "fisherman"]', '["fisherman", "fisherman", "king"]', "has 2 parts", 'to = "Fishing"'),
        ('"Agree", by = "seller"', '"Agree", by = "sellr"', "part 'sellr'", "sellr"),
        ("format = 2", "format = 3\nnovelty = 1", "Update Genetic Characters", ""),
        ("[goods]", "[goods", "TOML", ""),
    ],
)
def test_a_mistake_is_reported_before_the_run_with_its_file_and_line(tmp_path, old, new, words, line):
    assert old in URUK
    (path := tmp_path / "town.toml").write_text(text := URUK.replace(old, new), encoding="utf-8")
    with pytest.raises(GeneticError, match=words) as error:
        village(scenery(), agents(1), institution=str(path))
    number = text[: text.index(line)].count("\n") + 1
    assert str(error.value).startswith(f"{path}, line {number}:" if line else str(path))


def test_a_mistake_in_an_annotation_names_the_object_or_the_line():
    well = offers_text([Offer("Drink", then="thurst = 0")])
    with pytest.raises(GeneticError, match=r"'Well', action Drink.*'thurst'.*mean 'thirst'"):
        check_village(TomlSource(URUK, "uruk"), {"Well": well})
    with pytest.raises(GeneticError, match=r"no action 'add water'.*mean 'AddWater'"):
        check_village(TomlSource(URUK, "uruk"), {"Well": offers_text([Offer("add water")])})
    closed = TomlSource(URUK.replace("open = true\n", ""), "uruk")
    with pytest.raises(GeneticError, match=r"no action 'Drnik'.*mean 'Drink'"):
        check_village(closed, {"Well": offers_text([Offer("Drnik")])})
    line = PLACES[: PLACES.index("stands = [1]")].count("\n") + 1
    with pytest.raises(GeneticError, match=f"places.toml, line {line}: .*counted from 0"):
        read_annotations(PLACES.replace("stands = [1]", "stands = [-1]"), "places.toml")
    with pytest.raises(GeneticError, match=r"'Well'.*format 2"):
        read_offers("format = 2", "Well")


def test_settings_are_checked():
    for table, words in (({"start_hour": 25}, "0 to 24"), ({"hour": 3}, "unknown key")):
        with pytest.raises(GeneticError, match=words):
            village(scenery(), agents(1), **table)


def test_conditions_and_effects_mean_what_they_say():
    spear, unarmed, night, calm = conditions("spear and not spear, hour in 22..5; fear<.5")
    assert spear == Condition("spear", 1) and unarmed.holds(0) and not unarmed.holds(1)
    assert night.holds(23) and night.holds(1) and not night.holds(12)
    assert calm.holds(0.49) and not calm.holds(0.5)
    assert effects("give 2 pot, joy -= 0.5") == (Effect("pot", "move", -2), Effect("joy", "add", -0.5))
    with pytest.raises(GeneticError, match="0,5"):
        effects("joy += 0,5")


def spoiled(text, data):
    """With one value anywhere replaced or removed."""
    root = node = tomllib.loads(text)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))):
            break
        node = node[key]
    if data.draw(st.integers(0, 4)):
        node[key] = data.draw(JUNK)
    else:
        del node[key]
    return to_toml(root)


@seed(1)
@settings(max_examples=25, deadline=None, database=None)
@given(st.data())
def test_a_spoiled_institution_is_checked_or_refused_by_name(data):
    try:
        with listening((notes := []).extend):
            check_village(TomlSource(spoiled(URUK, data), "town.toml"), {})
        assert notes
    except GeneticError as error:
        assert re.fullmatch(r"town\.toml.*[.?]", str(error))


@seed(1)
@settings(max_examples=30, deadline=None, database=None)
@given(st.data(), st.text(), st.text("pot hur=<>+-.,;019givenad", max_size=16))
def test_annotations_are_refused_by_name_or_survive_being_stored(data, clip, clause):
    for parse in (conditions, effects):
        with contextlib.suppress(GeneticError):
            assert all(each.name in clause for each in parse(clause))
    try:
        found = read_annotations(spoiled(PLACES, data), "places.toml")
    except GeneticError as error:
        assert str(error).startswith("places.toml")
    else:
        offers = tuple(replace(offer, clip=clip) for offer in found["Boat"])
        assert read_offers(offers_text(offers), "Boat") == offers


@pytest.mark.parametrize(
    ("first_line", "implied"), [("", True), ("format = 1", True), ("format = 2", False)], ids=str
)
def test_only_the_first_format_implies_the_samples_seats_sleep_and_tiredness(first_line, implied):
    bare = re.sub(r", tiring = true|\[locomotion\]\n.*\n.*\n", "", URUK).replace("format = 2", first_line)
    uruk, other = (read_institution(TomlSource(text, "town.toml")) for text in (URUK, bare))
    assert (uruk.locomotion.seated, uruk.locomotion.eyes_shut) == (("Sit", "Rule"), ("Sleep",))
    assert other.locomotion == (uruk.locomotion if implied else Rules())
    assert [need.name for need in other.needs.values() if need.tiring] == ["fatigue"] * implied
    assert not Rules().seated and not Rules().eyes_shut
