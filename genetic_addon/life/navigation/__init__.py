"""Terrain, routes and steering: how a body gets from one place to another."""
