"""The scripts that make the samples and the fixtures."""
