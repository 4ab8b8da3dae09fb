"""Array types, vectors, rotations and colour spaces, which every other package uses."""
