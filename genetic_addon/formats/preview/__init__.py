"""The preview of a crowd, which is drawn in numpy."""
