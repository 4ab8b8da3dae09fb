"""Genes, genomes, pedigrees and populations. Needs only numpy."""

from .breeding.crowds import breed_population
from .breeding.families import Family, breed_family, breed_litter, make_parents, make_sibling
from .breeding.founders import founder, randomise
from .breeding.groups import group_traits
from .diversity import Diversity, diversity_report
from .genes import Gene, GeneSet, Option, temperament_genes
from .individual import Individual, with_genes
from .inheritance.crossover import Mating, Offspring, model_names, register_model
from .population import Population
from .rules.checker import RuleError, check_rules
from .settings import Breeding, Dominance, Group, Mutation, Names

__all__ = [
    "Breeding",
    "Diversity",
    "Dominance",
    "Family",
    "Gene",
    "GeneSet",
    "Group",
    "Individual",
    "Mating",
    "Mutation",
    "Names",
    "Offspring",
    "Option",
    "Population",
    "RuleError",
    "breed_family",
    "breed_litter",
    "breed_population",
    "check_rules",
    "diversity_report",
    "founder",
    "group_traits",
    "make_parents",
    "make_sibling",
    "model_names",
    "randomise",
    "register_model",
    "temperament_genes",
    "with_genes",
]
