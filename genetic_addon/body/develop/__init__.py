"""Development: from a genome, a sex and an age to a character."""
