"""Running a simulation, and writing what happened."""
