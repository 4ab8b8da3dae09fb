"""Exporting one character from a stock, for tests that choose its genes."""

from genetic_addon.body.develop import develop
from genetic_addon.formats.fbx.writer import FbxWriter
from genetic_addon.formats.textures import TextureShelf


def grown(stock, sex="", age=30, **genes):
    """With no sex given, no sex shows."""
    return develop(stock.mould, genes, sex, age)


def written(stock, character, folder, name="character.fbx"):
    (folder / "textures").mkdir(parents=True, exist_ok=True)
    shelf = TextureShelf(lambda path, data: (folder / path).write_bytes(data))
    finishes = {material: shelf.finish(look) for material, look in character.looks.items()}
    (folder / name).write_bytes(FbxWriter(stock.mould).encode(character, finishes))
    return folder / name


def shown(stock, character, part):
    """The vertices of a part that no mask hides."""
    return character.shapes[part][stock.template.parts[part].shown(character.masks[part])]
