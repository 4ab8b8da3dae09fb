"""How parents' alleles become a child's: crossover, dominance and mutation."""
