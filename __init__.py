"""The extension's entry. It imports lazily, because tools that are not Blender import this file too."""


def register() -> None:
    from .genetic_addon import ui
    from .genetic_addon.ui import command

    ui.register()
    command.register()


def unregister() -> None:
    from .genetic_addon import ui
    from .genetic_addon.ui import command

    command.unregister()
    ui.unregister()
