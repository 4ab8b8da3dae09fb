"""Unlike parents as the bodies of one species, with one set of genes and one skeleton."""
