"""The Wardrobe panel: what a species wears, who wears it, and in which colours."""
