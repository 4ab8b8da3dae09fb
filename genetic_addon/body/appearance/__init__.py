"""Materials, and the colours that genes give them."""
