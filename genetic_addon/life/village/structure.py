"""How roles move between scenes, and the checks that nobody can be trapped in a scene or a protocol."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .institution import Institution, InstitutionError, Role, Scene, Transition


@dataclass(frozen=True)
class Route:
    through: tuple[str, ...]
    """The scenes that are only passed."""
    gate: Transition | None
    """The `and` transition at its end, if any."""


def routes(institution: Institution, role: Role, origin: str) -> dict[tuple[str, int], Route]:
    """Find the shortest way to each scene and part. A scene can be passed only if its start is final."""
    found: dict[tuple[str, int], Route] = {}
    frontier: list[tuple[str, tuple[str, ...]]] = [(origin, ())]
    for here, through in frontier:
        for seat, gate in _exits(institution, role, here):
            if seat not in found or (found[seat].gate and not gate):
                found[seat] = Route(through, gate)
                scene = institution.scenes[seat[0]]
                if not gate and scene.start in scene.final:
                    frontier.append((scene.name, (*through, scene.name)))
    return found


def _exits(
    institution: Institution, role: Role, here: str
) -> Iterable[tuple[tuple[str, int], Transition | None]]:
    for transition in institution.transitions:
        if here in transition.sources and role.among(transition.roles):
            party = transition.party
            seats = [transition.seat(member) for member, name in enumerate(party) if name in role.lineage]
            for seat in seats if party else [(target, 0) for target in transition.targets]:
                if role.among(institution.scenes[seat[0]].roles):
                    yield seat, transition if party else None


def scenes_of(institution: Institution, role: Role, origin: str) -> set[str]:
    """Return all scenes that the role can reach from `origin`."""
    return _closure([origin], lambda here: (seat[0] for seat, _ in _exits(institution, role, here)))


def check_structure(institution: Institution) -> None:
    for scene in institution.scenes.values():
        _check_protocol(scene)
    for index, transition in enumerate(institution.transitions):
        _check_transition(institution, transition, index)
    start = institution.scenes[institution.start]
    if start.roles or start.start not in start.final or len(start.parts) > 1:
        remedy = "Give it no roles or parts, and make its start final."
        raise InstitutionError(f"All begin in the scene '{start.name}'. {remedy}", "scenes", start.name)
    reached: set[str] = set()
    for role in institution.roles.values():
        own = scenes_of(institution, role, start.name)
        reached |= own
        for name in sorted(own):
            if start.name not in scenes_of(institution, role, name):
                problem = (
                    f"From the scene '{name}', the role '{role.name}' can never get back to '{start.name}'"
                )
                raise InstitutionError(f"{problem}. Add a transition.", "scenes", name)
    for name in institution.scenes:
        if name not in reached:
            remedy = "Add a transition to it, for a role that it is open to."
            raise InstitutionError(f"The scene '{name}' is unreachable. {remedy}", "scenes", name)


def _check_protocol(scene: Scene) -> None:
    def flaw(state: str, problem: str) -> InstitutionError:
        message = f"The state '{state}' of the scene '{scene.name}' {problem}"
        return InstitutionError(message, "scenes", scene.name, state)

    def later(state: str) -> list[str]:
        return [arc.target] if (arc := scene.timeout(state)) else []

    arcs, shared = scene.protocol, len(scene.parts) > 1
    reached = _closure([scene.start], lambda state: (arc.target for arc in arcs if arc.source == state))
    for state in (*(arc.source for arc in arcs), *scene.final):
        if state not in reached:
            raise flaw(state, f"is unreachable from '{scene.start}'. Add a step that leads to it.")
    for state in sorted(reached):
        leaving = [arc for arc in arcs if arc.source == state]
        if sum(arc.after is not None for arc in leaving) > 1:
            raise flaw(state, "has two time-outs. Remove one.")
        if state in scene.final and (scene.timeout(state) or (shared and leaving)):
            raise flaw(state, "is final, so nobody waits in it. Remove the step that leads on from it.")
        # One who acts alone enters only with the first action, and so never waits at the start.
        waits = shared or state != scene.start or any(arc.target == state for arc in arcs)
        if waits and not _closure([state], later) & set(scene.final):
            raise flaw(state, "could hold an agent for ever. Give it a time-out toward a final state.")


def _check_transition(institution: Institution, transition: Transition, index: int) -> None:
    members, targets, path = len(transition.party), transition.targets, ("transitions", index, "to")
    if members and len(targets) not in (1, members):
        remedy = "Give one for all, or one for each."
        raise InstitutionError(f"A party of {members} goes to {len(targets)} scenes. {remedy}", *path)
    arriving = members if members and len(targets) == 1 else 1
    for name in targets:
        if (parts := len(institution.scenes[name].parts)) != arriving:
            problem = f"The scene '{name}' has {parts} parts, and this transition brings {arriving}."
            remedy = 'Several parts are filled by a transition of kind "and" with a party of that size.'
            raise InstitutionError(f"{problem} {remedy}", *path)


def _closure(first: list[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    reached = set(first)
    while first:
        fresh = set(following(first.pop())) - reached
        reached |= fresh
        first += fresh
    return reached
