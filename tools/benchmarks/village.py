"""A whole day in the sample Uruk with its audit, the cost of ten times as many, and the two experiments.

python tools/benchmarks/village.py [day] [meals] [scale] [minds] [experiments]
    [--minutes M] [--chart FILE.svg]
"""

from __future__ import annotations

import argparse
import gc
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import village_study as study
from benchmarks.village_minds import live
from genetic_addon.blender.read.sources import opened
from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.formats.recipe import Recipe
from genetic_addon.formats.recipe.simulation import settings_of
from genetic_addon.formats.simulation.institution import read_institution
from genetic_addon.formats.text.toml_source import TomlSource
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.simulate.run import run_steps
from genetic_addon.jobs.simulate.sample import sample_village
from genetic_addon.jobs.simulate.village import FIRST_HOUR, STORED, village_of
from genetic_addon.life.record import Agent
from genetic_addon.life.scenery import Scenery
from genetic_addon.life.simulation import run
from genetic_addon.life.world import World

PARTS = ("day", "meals", "scale", "minds", "experiments")
DAY = 1440
LIVED_SEEDS = 10


class Timed:
    """A mind that adds up its own processor time."""

    watching = False

    def __init__(self, mind: object) -> None:
        self.mind, self.wake, self.seconds = mind, 0.0, 0.0

    def think(self, now: float, percepts: list) -> list:
        start = time.process_time()
        commands = self.mind.think(now, percepts)
        self.wake = self.mind.wake
        self.seconds += time.process_time() - start
        return commands


def villagers(count: int, scenery: Scenery) -> list[Agent]:
    """Bred and measured as for any simulation."""
    recipe = Recipe(count=count, tables={"simulation": {"minutes": 0.01}})
    population = population_for(loaded := load_species(recipe), recipe)
    people = population.individuals(population.characters)
    return list(finish(run_steps(loaded, recipe, settings_of(recipe), scenery, people)).record.agents)


def lived(
    world: World, agents: list[Agent], minutes: float, chart: Path | None = None
) -> tuple[float, float]:
    """Print the run's audit, and give the seconds of all and of the minds alone."""
    start = time.process_time()
    village = village_of(Recipe(), world.scenery, agents, world.travel)
    before, minds = study.holdings(village), [Timed(mind) for mind in village.minds]
    record = run(world, agents, minds, minutes * 60, starts=village.starts)
    seconds, thinking = time.process_time() - start, sum(mind.seconds for mind in minds)
    speed = minutes * 60 / seconds
    print(f"{len(agents)} agents, {minutes:g} min: {seconds:.1f} s, {speed:.0f}x real time")
    print(f"  the minds' part: {thinking:.1f} s")
    events = Counter(event.action for each in record.events for event in each)
    breaches = study.breaches(village, before, record.events, minutes * 60)
    print(f"  breaches: {len(breaches)} {breaches[:5]}; plans {events['plan']}, stuck {events['stuck']}")
    print("  worst needs:", {name: round(level, 2) for name, level in study.worst_needs(village).items()})
    if events["Sleep"]:
        print(f"  sleep at night: {study.night_share(record.events, FIRST_HOUR):.0%}")
    for note in (*village.notes, *record.notes):
        print(f"  {note}")
    if chart:
        chart.write_bytes(village.files(record)["day.svg"])
    sys.stdout.flush()
    return seconds, thinking


def minds_alone(world: World, agents: Sequence[Agent], seed: int = 1, room: int = 1) -> study.Lives:
    """A whole day without bodies. `room` puts that many of each place on its spot."""
    originals = {f"{name} {n}" if n else name: name for name in world.scenery.places for n in range(room)}
    places = {
        name: replace(world.scenery.places[original], name=name) for name, original in originals.items()
    }
    scenery, travel = replace(world.scenery, places=places), cache(world.travel)
    village = village_of(Recipe(seed=seed), scenery, agents, lambda a, b: travel(originals[a], originals[b]))
    return live(village, scenery, DAY)


def meals(world: World, agents: Sequence[Agent]) -> None:
    """Print the busiest mealtime of a day without bodies, which all begin with every need at 0.

    The usual starting levels are spread by the rates, and would stagger the meals by themselves.
    """
    text = world.scenery.institution
    text, count = re.subn(r"(hours = [\d.]+)(, met_at = [\d.]+)?", rf"\1, met_at = {FIRST_HOUR}", text)
    needs = read_institution(TomlSource(text, STORED)).needs
    assert count == len(needs)
    scenery, travel = replace(world.scenery, institution=text), cache(world.travel)
    usual = {need.gene: 1.0 for need in needs.values()}
    equal = [replace(agent, genes={**agent.genes, **usual}) for agent in agents]
    for rates, people in (("inherited", agents), ("equal", equal)):
        share = study.busiest_meal(live(village_of(Recipe(), scenery, people, travel), scenery, DAY))
        print(f"From equal needs, with {rates} rates, {share:.0%} begin a meal in the busiest hour.")


def experiments(world: World) -> None:
    institution = read_institution(TomlSource(world.scenery.institution, STORED))
    for name, setup in (("diverse", study.DIVERSE), ("similar", study.SIMILAR)):
        results = [study.experiment(institution, setup, seed) for seed in range(1, 101)]
        print(f"{name} parents (mother: {results[0][0]}, father: {results[0][1]})")
        users, plans = [], []
        for seed in range(1, LIVED_SEEDS + 1):
            children = [
                Agent(c.id, c.name, c.sex, c.age, c.genes, 0.25, 0.9, 1.3)
                for c in study.litter(setup, seed)[1]
            ]
            ways = [study.ways_used(institution, each) for each in minds_alone(world, children, seed)]
            users.append(Counter(way for each in ways for way in set(each)))
            plans.append(Counter(way for each in ways for way in each))
        tally("children who like it best", [each for _, _, each in results])
        tally("children who use it against hunger in a day in Uruk", users)
        tally("their plans of that kind", plans)


def tally(title: str, counts: Sequence[Counter[str]]) -> None:
    print(f"  {title}: seed 1, and the mean of {len(counts)} seeds")
    for way in study.WAYS:
        print(f"    {way:7}{counts[0][way]:4}{sum(each[way] for each in counts) / len(counts):7.1f}")
    print(f"    seeds with all four: {sum(len(each) == 4 for each in counts)}", flush=True)


def scale(world: World, agents: Sequence[Agent], minutes: float) -> None:
    """A whole day of 1,500 bodies takes too long, so the bodies live a morning's stretch."""
    few, many, again = (lived(world, agents[:count], minutes) for count in (150, 1500, 150))
    few = min(few, again)  # The cheaper, so that chance does not flatter the ratio.
    print(f"1,500 against 150 over {minutes:g} min: {many[0] / few[0]:.1f}x; minds {many[1] / few[1]:.1f}x")


def minds(world: World, agents: Sequence[Agent]) -> None:
    """On the same set 1,500 find most places taken, and fill the day with more and shorter plans."""
    costs = []
    minds_alone(world, agents[:150])  # A first run is slower, which would flatter the ratios.
    for count, room in ((150, 1), (1500, 1), (1500, 10)):
        gc.collect()
        start = time.process_time()
        plans = sum(
            e.action == "plan" for each in minds_alone(world, agents[:count], room=room) for e in each
        )
        costs.append(time.process_time() - start)
        print(f"A day of {count} minds without bodies, with room for {150 * room}:", end=" ")
        print(f"{plans} plans, {costs[-1]:.1f} s, {costs[-1] / costs[0]:.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--minutes", type=float, default=30, help="of the runs that compare 150 with 1,500")
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    if not (parts := set(options.parts)) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with opened(sample_village()) as scene:
        scenery = read_set(scene)[0]
    agents = villagers(1500 if parts & {"scale", "minds"} else 150, scenery)
    world = World(scenery, max(agent.radius for agent in agents))
    if "day" in parts:
        lived(world, agents[:150], DAY, options.chart)
    if "meals" in parts:
        meals(world, agents[:150])
    # The ways to all places are found once. Counted, they would make the smaller village look dear.
    for name, stands in world.stands.items():
        world.to_place(name)
        for stand in range(len(stands)):
            world.to_stand(name, stand)
    if "scale" in parts:
        scale(world, agents, options.minutes)
    if "minds" in parts:
        minds(world, agents)
    if "experiments" in parts:
        experiments(world)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
