"""Text, TOML and CSV as people really write them."""
