"""Uses the artist's characters as parents: reads their genomes, and derives genes from their differences."""
