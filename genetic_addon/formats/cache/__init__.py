"""The files of the cache, which hold results that can always be worked out again."""
