"""Directing a crowd: zones and their activities, the spots in them, and who goes where."""
