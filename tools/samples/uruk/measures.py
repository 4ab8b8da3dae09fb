"""Where the furniture meets the clips: metres from a stand, for the adult of `villagers.rig`."""

REACH = 0.40
"""From a stand to the near edge of whatever is worked at."""
SEAT = 0.36
"""The height of every seat, low so that it suits the short as well as the tall."""
SEAT_BEHIND = 0.30
TABLE = 0.80
KERB = 0.55
"""The height of a well's rim."""
WHEEL_AHEAD, WHEEL = 0.53, 0.30
CLAY_AHEAD, CLAY = 0.52, 0.24
GRIDDLE_AHEAD, GRIDDLE = 0.55, 0.26
RIVER = -0.18
"""The height of the water. The town, the jetties and the decks are at 0."""
