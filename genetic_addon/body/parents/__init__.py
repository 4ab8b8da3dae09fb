"""Characters that the artist made, as parents: reading their genomes, and deriving genes from them."""
