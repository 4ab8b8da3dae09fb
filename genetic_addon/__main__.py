import gc

# The collector would search Blender's and our own long-lived objects again and again as they are loaded.
gc.set_threshold(50_000)

from .cli import run  # noqa: E402

run()
