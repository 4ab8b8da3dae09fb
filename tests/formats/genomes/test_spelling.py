"""How a genome file spells its headers and names does not change the genes or the children."""

import json
import unicodedata

import pytest

import genetic_addon
from genetic_addon import GeneticError, read_genomes
from genetic_addon.genetics import Breeding, breed_population, founder
from support.genes import people_genes

GENES = people_genes()
TABLE = """name,sex,mother,tête_large,hair
Zoé Müller,f,,0.2,châtain
René Müller,m,,0.9,chaud
Åsa Müller,f,Zoé Müller,0.4,cz
"""
PEOPLE = [("Zoé Müller", "female", 0.2), ("René Müller", "male", 0.9)]
FILES = {
    ".csv": TABLE,
    ".json": json.dumps(
        {"format": 1, "founders": [{"name": n, "sex": s, "genes": {"tête": v}} for n, s, v in PEOPLE]},
        ensure_ascii=False,
    ),
    ".dna": "".join(
        f'# individual {{"name": "{n}", "sex": "{s}"}}\n"tête" = {{ active_item={v} }}\n'
        for n, s, v in PEOPLE
    ),
}


def saved(path, text, form="NFC"):
    path.write_text(unicodedata.normalize(form, text), encoding="utf-8")
    return path


@pytest.mark.parametrize("gap", "_ -")
def test_genes_with_one_first_word_are_one_feature(tmp_path, gap):
    text = "sex,nose_width,ear_size,Nose_length,hunger_rate\nf,0.1,0.2,0.3,1\n".replace("_", gap)
    genes = read_genomes(saved(tmp_path / "a.csv", text)).genes
    assert [gene.feature for gene in genes] == ["nose", "ear", "nose", f"hunger{gap}rate"]
    assert genes[f"hunger{gap}rate"].chromosome == "physiology"


def test_genes_are_in_the_headers_order_though_cells_are_empty(tmp_path):
    text = "sex,c (passive),a,unused,b,c\nf,,,,,0.3\nm,0.5,0.1,,0.2,0.3\n"
    assert [gene.name for gene in read_genomes(saved(tmp_path / "a.csv", text)).genes] == ["a", "b", "c"]


@pytest.mark.parametrize("suffix", FILES)
def test_decomposed_accents_breed_the_same_children(tmp_path, suffix):
    def bred(form):
        names = {"female": [unicodedata.normalize(form, name) for name in ("Éva", "Inès", "Léa")]}
        source = saved(tmp_path / f"{form}{suffix}", FILES[suffix], form)
        return genetic_addon.breed(source, recipe={"names": names}, count=8)

    children = bred("NFD")
    assert children == bred("NFC") and all(one.name.endswith(" Müller") for one in children)


def test_a_stated_id_is_kept_as_it_is_written(tmp_path):
    path = saved(tmp_path / "a.csv", "id,sex,mother,nose\nZoé,f,,0.1\nCy,m,Zoé,0.1\n", "NFD")
    mother, child = read_genomes(path)
    assert (mother.id, mother.name, child.parents) == ("Zoe\u0301", "Zo\xe9", ("Zoe\u0301",))


def test_a_null_character_is_named_and_never_written_to_a_table(tmp_path):
    source = saved(tmp_path / "a.json", FILES[".json"].replace("Zoé", "Zo\\u0000e"))
    with pytest.raises(GeneticError, match=r"'Zo\\x00e Müller' has a null character"):
        genetic_addon.breed(source, out=tmp_path / "a.csv")
    assert not (tmp_path / "a.csv").exists()
    with pytest.raises(GeneticError, match=r"null character \(NUL\) in line 3, column 3"):
        read_genomes(saved(tmp_path / "b.csv", TABLE.replace("René", "Re\0né")))


def test_a_registered_parent_and_a_group_breed_alike_with_decomposed_accents():
    def children(form):
        name, group = (unicodedata.normalize(form, text) for text in ("René Müller", "élan"))
        father = founder(GENES, name, "male", {}, group=group)
        population = breed_population(GENES, [father], Breeding(), count=4, seed=1)
        return [(one.id, one.name, one.genes) for one in population.individuals(population.characters)]

    assert children("NFD") == children("NFC")
