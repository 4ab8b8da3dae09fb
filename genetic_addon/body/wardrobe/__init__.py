"""What each part of a character is, and how garments lie over one another."""
