"""The library's clips for talkers and audiences. `make_gestures.py` saves them in sample_blend."""
