"""A crowd's textures and atlases, as PNG files."""
