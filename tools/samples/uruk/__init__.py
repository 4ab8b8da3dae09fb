"""The sample village and its chores, made in code. `make_village.py` saves them in sample_blend."""
