"""What Blender's glTF importer and exporter leave to us."""
