"""Blending the parents' actions on a hybrid."""
