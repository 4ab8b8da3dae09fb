"""A species is a set of genes, and the bindings that say what they drive on a template."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, assert_never

from ..diagnostics import GeneticError, warn
from ..genetics.genes import GeneSet, Value
from ..wording import suggestion
from .bindings import (
    AGE,
    BINDING_KINDS,
    SEX,
    Binding,
    BoneBinding,
    InputBinding,
    KeyBinding,
    MixBinding,
    PartBinding,
    TintBinding,
)
from .template import Template

_Kind = TypeVar("_Kind", bound=Binding)
_GENERATED = "generated: "


@dataclass(frozen=True)
class Species:
    genes: GeneSet
    bindings: tuple[Binding, ...]
    unworn: tuple[str, ...] = ()
    """Parts of the template that nobody wears."""

    @property
    def name(self) -> str:
        return self.genes.species

    def bound(self, kind: type[_Kind]) -> tuple[_Kind, ...]:
        return self._by_kind[kind]

    @cached_property
    def _by_kind(self) -> dict[type, tuple[Any, ...]]:
        return {
            kind: tuple(b for b in self.bindings if isinstance(b, kind)) for kind in BINDING_KINDS.values()
        }

    def of_body(self, body: Template) -> Species:
        """Return all the genes, with only the bindings that apply to one of several bodies."""
        bindings = (own for binding in self.bindings if (own := _on_body(binding, body)))
        unworn = tuple(name for name in self.unworn if name in body.parts)
        return Species(self.genes, tuple(bindings), unworn)

    def on_material(self, name: str) -> tuple[list[InputBinding], list[MixBinding], list[TintBinding]]:
        """Return the bindings that change a material, sorted by kind."""
        inputs, mixes, tints = [], [], []
        for binding in self._on_materials:
            if binding.material == name:
                match binding:
                    case InputBinding():
                        inputs.append(binding)
                    case MixBinding():
                        mixes.append(binding)
                    case TintBinding():
                        tints.append(binding)
                    case _:
                        assert_never(binding)
        return inputs, mixes, tints

    @cached_property
    def _on_materials(self) -> list[InputBinding | MixBinding | TintBinding]:
        """All but the kinds that `develop` applies to the shape, so that mypy lets no new kind be skipped."""
        return [b for b in self.bindings if not isinstance(b, KeyBinding | BoneBinding | PartBinding)]

    @cached_property
    def defaults(self) -> Mapping[str, Value]:
        return {gene.name: gene.default for gene in self.genes}

    def span(self, gene: str) -> tuple[float, float]:
        """Return the lowest and highest value that a binding of this gene can be given."""
        return {SEX: (-1.0, 1.0), AGE: (0.0, 100.0)}.get(gene) or self.genes[gene].range


def _on_body(binding: Binding, body: Template) -> Binding | None:
    """Return as much of a binding as the body has, or None if that is nothing."""
    match binding:
        case KeyBinding() | BoneBinding() if binding.bodies and body.name not in binding.bodies:
            return None
        case KeyBinding():
            keys = tuple(name for name in binding.keys if name in body.keys)
            return replace(binding, keys=keys, bodies=()) if keys else None
        case BoneBinding():
            return replace(binding, bodies=())
        case PartBinding():
            parts = tuple(name for name in binding.parts if name in body.parts)
            return replace(binding, parts=parts) if parts or not binding.parts else None
        case _:
            return binding if binding.material in body.materials else None


def check_species(species: Species, template: Template) -> None:
    """Refuse a binding that names what the template does not have, or does not suit its gene."""
    masks = [name for part in template.parts.values() for name in part.masks]
    for binding in species.bindings:
        kind = "real" if binding.gene in (SEX, AGE) else species.genes[binding.gene].kind
        if kind not in binding.gene_kinds:
            wanted = " or ".join(binding.gene_kinds)
            raise GeneticError(
                f"Gene '{binding.gene}' is a {kind} gene, but one of its bindings needs a {wanted} gene."
            )
        if isinstance(binding, KeyBinding | BoneBinding):
            _require(binding, "body", binding.bodies, [body.name for body in template.each_body])
        match binding:
            case KeyBinding():
                # A correction to the anatomy may leave nothing to generate a key from. Its gene then rests.
                own = [name for name in binding.keys if not name.startswith(_GENERATED)]
                _require(binding, "shape key", own, template.keys)
            case BoneBinding():
                _require(binding, "bone", binding.bones, template.skeleton.names)
            case PartBinding():
                _require(binding, "part", binding.parts, template.parts)
                _require(binding, "mask", binding.masks, masks)
                if kind == "choice":
                    options = [option.name for option in species.genes[binding.gene].options]
                    _require(binding, "option", [binding.option], options)
            case MixBinding():
                _require(binding, "material", [binding.material, binding.other], template.materials)
            case TintBinding():
                _require(binding, "material", [binding.material], template.materials)
                # Regions are found in the pixels, and repainting must not make a species unreadable.
                if binding.region not in ("", *template.materials[binding.material].regions):
                    warn(
                        f"Gene '{binding.gene}' tints the region '{binding.region}', which "
                        f"'{binding.material}' does not have, so that tint does nothing. "
                        "Use Map Again, or edit the binding."
                    )
            case InputBinding():
                _require(binding, "material", [binding.material], template.materials)
            case _:
                assert_never(binding)


def _require(binding: Binding, what: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise GeneticError(
                f"Gene '{binding.gene}' is bound to the {what} '{name}', which does not exist. "
                f"{suggestion(name, known)}"
            )
