"""The Species panel and its sub-panels."""
