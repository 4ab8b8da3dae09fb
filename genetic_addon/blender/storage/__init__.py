"""What the add-on keeps in a .blend."""
