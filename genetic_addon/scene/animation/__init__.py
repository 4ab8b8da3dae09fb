"""Takes and expressions on the characters in the open file."""
