"""A mind for each agent: needs, personality, a role in an institution, and plans."""
