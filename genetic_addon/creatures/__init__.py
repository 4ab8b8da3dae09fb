"""Hybrid creatures, after Chen, Mu and Lu: selection, crossover, mutation and survival."""
