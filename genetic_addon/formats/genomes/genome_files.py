"""Reading and writing a genome file in the format that its suffix names: JSON, CSV or DNA."""

from __future__ import annotations

from pathlib import Path

from ...diagnostics import GeneticError, about, warn
from ...genetics.conform import check_same_species
from ...genetics.genes import GeneSet
from ...genetics.population import Population
from ...wording import listing
from ..checksums import checksummed
from ..files import write_atomic
from ..text.decoding import read_text
from .csv_format import population_from_csv, population_to_csv
from .dna_format import population_from_dna, population_to_dna
from .json_format import from_json, population_from_data, population_to_data, to_json

GENOME_SUFFIXES = (".json", ".csv", ".dna")
_AS_CSV = (".txt", ".tsv")
"""The suffixes under which spreadsheets save a table with tabs."""
_WORKBOOKS = (".xlsx", ".xls", ".xlsm", ".ods", ".numbers")


def read_genomes(path: Path | str, genes: GeneSet | None = None) -> Population:
    """Read a file's individuals as members of the species `genes`, or else with its own or inferred genes."""
    path = Path(path)
    if path.suffix.lower() in _WORKBOOKS:
        raise GeneticError(f"{path} is a workbook. Save its sheet as CSV, and give that file.")
    suffix, text = ".csv" if path.suffix.lower() in _AS_CSV else _suffix(path), read_text(path)
    try:
        with about(path):
            return _population(text, suffix, path.stem, genes)
    except GeneticError as error:
        raise GeneticError(f"{path}: {error}") from error


def _population(text: str, suffix: str, name: str, genes: GeneSet | None) -> Population:
    if suffix == ".csv":
        population = population_from_csv(text, genes)
    elif suffix == ".dna":
        population = population_from_dna(text, genes, name)
    else:
        population = population_from_data(from_json(text), genes)
    if not len(population):
        raise GeneticError("It holds nobody. Give a file with at least one individual.")
    if genes is None:
        return population
    check_same_species(population.genes, genes)
    if lost := [gene.name for gene in population.genes if gene.name not in genes]:
        warn(f"Genes that this species lacks were left out: {listing(lost)}. Rename or remove them.")
    return population.conformed(genes, neutral=True)


def write_genomes(path: Path | str, population: Population, *, seed: int) -> None:
    write_atomic(Path(path), encode_genomes(Path(path), population, seed=seed))


def encode_genomes(path: Path, population: Population, *, seed: int) -> bytes:
    suffix = _suffix(path)
    if suffix == ".csv":
        # Without the mark, Excel takes the text for Windows-1252.
        text = "\ufeff" + population_to_csv(population)
    elif suffix == ".dna":
        text = population_to_dna(population)
    else:
        return checksummed(to_json(population_to_data(population, seed=seed)))
    return text.encode(errors="replace")


def _suffix(path: Path) -> str:
    if path.suffix.lower() not in GENOME_SUFFIXES:
        raise GeneticError(f"{path} is not a genome file. End its name in .json, .csv or .dna.")
    return path.suffix.lower()
