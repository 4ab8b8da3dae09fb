"""What marks a parent out: a serpent's length, a spider's legs, and horns, ears and crests."""
