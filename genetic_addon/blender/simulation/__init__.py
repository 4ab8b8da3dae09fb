"""Reading a set, and baking a simulation into it."""
