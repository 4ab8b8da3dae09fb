"""Outfits, hats, hair and props that the artist adds to a species after it was made.

They are a layer over the completed template. Mapping and registering parents never see them: they are taken
off before, and fitted to every body again afterwards.
"""
