"""The sample creatures, modelled and animated in code. `make_creatures.py` saves them."""
