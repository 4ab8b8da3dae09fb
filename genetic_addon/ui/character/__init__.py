"""The Fitting Room, which edits the active character."""
