"""Binary FBX 7.4, written from arrays with the record structure that Blender's exporter uses."""
