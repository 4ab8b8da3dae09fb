"""What hybrid.json says of the parents' match, the segments and the bones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ..creatures.evolution import HybridCandidate
from ..creatures.shape.blending import SHAPE_GENES
from ..creatures.skeleton.crossover import Cross
from ..creatures.skeleton.design import Design
from ..creatures.skeleton.mutation import Analysis
from ..creatures.skeleton.selection import BodyPlan

FORMAT = 1


def match_data(plans: Mapping[str, BodyPlan], analysis: Analysis, design: Design) -> list[dict[str, Any]]:
    """Describe the meta skeleton: each part of either parent, how it moves, and what became of it."""
    rows = []
    for group in dict.fromkeys(group for plan in plans.values() for group in plan.groups):
        row: dict[str, Any] = {"name": group, "kept": design.owners.get(group)}
        row["why"] = design.reasons.get(group, "the other's body has no place for it")
        for parent, plan in plans.items():
            if group in plan.groups:
                lively = analysis[parent][group]
                row[parent] = {
                    "bones": [plan.template.skeleton.names[j] for p in plan.groups[group] for j in p.chain],
                    "deviation": round(lively.deviation, 3),
                    "freedoms": lively.dofs,
                    "components": lively.components,
                }
        rows.append(row)
    return rows


def match_lines(rows: list[dict[str, Any]]) -> list[str]:
    """Format the rows of `match_data` as a text table."""

    def cell(part: Mapping[str, Any] | None) -> str:
        if part is None:
            return "-"
        more = f" +{len(part['bones']) - 1}" * (len(part["bones"]) > 1)
        return f"{part['bones'][0]}{more} ({part['deviation']:.1f})"

    table = [("segment", "a (motion)", "b (motion)", "kept", "why")]
    table += [(r["name"], cell(r.get("a")), cell(r.get("b")), r["kept"] or "-", r["why"]) for r in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def bone_data(cross: Cross) -> list[dict[str, Any]]:
    """Describe each bone. It is from "both" parents where their chains merged, and otherwise from one."""
    merged = {segment.name for segment in cross.segments if len(segment.sources) == 2}
    names, rows = cross.skeleton.names, []
    for name, bone, parent in zip(names, cross.bones, cross.skeleton.parents.tolist(), strict=True):
        item = cross.placed[bone.segment]
        rows.append(
            {
                "name": name,
                "from": "both" if bone.segment in merged and bone.source in item.piece.chain else item.owner,
                "parent": names[parent] if parent >= 0 else None,
                "segment": bone.segment,
                "skin": item.owner,
                "source": cross.plans[item.owner].template.skeleton.names[bone.source],
            }
        )
    return rows


def young_data(young: HybridCandidate) -> dict[str, Any]:
    design, scores = young.cross.design, {"total": young.fitness.total, **asdict(young.fitness)}
    return {
        "number": young.number,
        "fitness": {name: round(float(score), 3) for name, score in scores.items()},
        "parts": dict(design.owners),
        "lengths": dict(design.lengths),
        "repeated": list(design.repeated),
        **(
            {"shape": {kind: design.shapes.get(kind, design.shape) for kind in SHAPE_GENES}}
            if young.cross.reshapings
            else {}
        ),
        **({"coat": asdict(design.coat)} if design.coat and not young.cross.is_parent else {}),
    }
