"""Genome files: JSON, CSV and DNA."""

from __future__ import annotations

from pathlib import Path

from ..errors import GeneticError
from ..genetics.conform import check_same_species
from ..genetics.genes import GeneSet
from ..genetics.population import Population
from .files import write_atomic
from .gene_data import gene_from_data, gene_to_data
from .genome_bytes import population_from_bytes, population_to_bytes
from .genome_json import from_json, population_from_data, population_to_data, to_json
from .text import read_text

__all__ = [
    "GENOME_SUFFIXES",
    "gene_from_data",
    "gene_to_data",
    "population_from_bytes",
    "population_from_data",
    "population_to_bytes",
    "population_to_data",
    "read_genomes",
    "to_json",
    "write_genomes",
]

GENOME_SUFFIXES = (".json", ".csv", ".dna")


def read_genomes(path: Path, genes: GeneSet | None = None) -> Population:
    population = population_from_data(from_json(read_text(path)), genes)
    if genes is None:
        return population
    check_same_species(population.genes, genes)
    return population.conformed(genes)


def write_genomes(path: Path, population: Population, *, seed: int) -> None:
    if path.suffix.lower() != ".json":
        raise GeneticError(f"{path} is not a genome file. End its name in .json.")
    write_atomic(path, to_json(population_to_data(population, seed=seed)).encode())
