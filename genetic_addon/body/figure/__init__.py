"""The figure of an upright humanoid: its measurements, and generated shape keys for build and age."""
