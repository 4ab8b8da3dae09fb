"""Making a species in the open file, reading it again, and saving and loading it as a recipe."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...blender import cast, stage, store, templates
from ...blender.cast import Actor
from ...blender.figures import Figure
from ...blender.stage import Scene
from ...blender.store import Stored, Text
from ...errors import GeneticError
from ...formats.files import make_folder, write_atomic
from ...formats.recipe import FORMAT, Recipe
from ...formats.toml_text import to_toml
from ...notes import Note
from ..progress import Progress, Steps
from ..source import sample_file
from ..stock import Stock, read_stock
from .fitting import redevelop
from .ledger import Ledger, ledger_of
from .reading import colour_materials, remember, write_summary

_DEVELOPED = "developed"


def load_sample(scene: Scene) -> tuple[Text, list[Actor]]:
    return stage.append_species(sample_file(), scene)


def make_species_steps(figures: Sequence[Figure], scene: Scene, recipe: Recipe) -> Steps[Text]:
    """Several characters that share a topology become one species, and its first parents."""
    if not figures:
        raise GeneticError(
            "No character of your own is selected. Select its mesh or its rig, or press Load Sample. "
            "The default cube and spawned characters do not count."
        )
    for holder in store.holders():
        if figures[0].anchor in templates.anchors(holder)[:1]:
            raise GeneticError(
                f"'{figures[0].anchor.name}' is already the template of a species. Use Refresh, or Map Again."
            )
    yield Progress("Reading the character")
    stock = read_stock(figures, scene, recipe)
    holder = store.new_holder(stock.species.name)
    by_name = {figure.name_of(figure.anchor): figure for figure in figures}
    keep(holder, stock, [by_name[source.name] for source in stock.sources])
    mark_developed(holder)
    for name, id in stock.lineage.ids.items():
        if not by_name[name].anchor.library:
            cast.cast_as(by_name[name].anchor, holder, id, linked=False)
    return holder


def keep(holder: Text, stock: Stock, figures: Sequence[Figure]) -> None:
    """Store a stock that was just read from these figures."""
    store.save(holder, stock.tables(), stock.population, figures)
    remember(holder, stock)
    write_summary(holder, stock)


def refresh_steps(holder: Text, scene: Scene, recipe: Recipe | None = None) -> Steps[list[Note]]:
    """Read the template again, lay any recipe over the species, and redevelop everyone."""
    return (yield from _reread(holder, scene, recipe or Recipe(), dict(ledger_of(holder).tables)))


def map_again_steps(holder: Text, scene: Scene) -> Steps[list[Note]]:
    """Replace the genes and bindings with those that are found automatically. Other settings stay."""
    ledger = ledger_of(holder)
    tables = {name: table for name, table in ledger.tables.items() if name not in ("genes", "bindings")}
    return (yield from _reread(holder, scene, Recipe(), tables | {"species": {"name": ledger.species.name}}))


def _reread(holder: Text, scene: Scene, recipe: Recipe, tables: dict[str, object]) -> Steps[list[Note]]:
    store.check_writable(holder)
    yield Progress("Reading the character")
    template, *others = store.load_figures(holder)
    figures = (templates.as_it_is_now(template), *others)
    stock = read_stock(figures, scene, recipe, Stored(tables, ledger_of(holder).population, figures))
    actors = cast.spawned(holder)
    if actors:
        yield Progress("Fitting clothes and joints")
        _ = stock.mould
        yield Progress("Developing everyone")
    # From here on there is no stopping, so that everyone follows the same template.
    keep(holder, stock, figures)
    redevelop(holder, actors, rebuild=True)
    mark_developed(holder)
    return colour_materials(holder) if actors else []


def mark_developed(holder: Text) -> None:
    store.remarks(holder)[_DEVELOPED] = ledger_of(holder).appearance


def needs_refresh(holder: Text, ledger: Ledger) -> bool:
    """Whether genes, bindings or anatomy have changed since everyone was last developed."""
    return store.remarks(holder).get(_DEVELOPED) != ledger.appearance


def save_recipe(holder: Text, path: Path) -> None:
    make_folder(path.parent)
    write_atomic(path, to_toml({"format": FORMAT, **ledger_of(holder).tables}).encode(errors="replace"))
