"""What Godot needs beside the models: a scene that plays them, and names that its importer leaves alone."""
