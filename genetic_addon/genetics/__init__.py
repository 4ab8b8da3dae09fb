"""Genes, genomes, pedigrees and populations. Needs only numpy."""
