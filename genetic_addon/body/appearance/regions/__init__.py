"""Finds skin, hair, irises and garments by where they are on the body, and makes their layers."""
