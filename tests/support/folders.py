"""Comparing what exports leave in folders."""


def contents(folder):
    return {name: path.read_bytes() for name, path in _files(folder)}


def stamps(folder):
    """They change when a file is written again, even with the same bytes."""
    return {name: (path.stat().st_ino, path.stat().st_mtime_ns) for name, path in _files(folder)}


def _files(folder):
    return ((path.relative_to(folder).as_posix(), path) for path in folder.rglob("*") if path.is_file())
