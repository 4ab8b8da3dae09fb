"""The Motion panel and its sub-panels."""
