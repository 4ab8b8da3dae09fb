"""Writing a crowd's files into a folder."""
