"""The village mind: each agent has needs, a personality and a role in an institution, and makes plans."""
