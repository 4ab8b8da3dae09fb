"""The cache's files: values come back as they were, and nothing that happens to the folder is an error."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from genetic_addon.diagnostics import Diagnostic
from genetic_addon.formats.cache.codec import UnstorableError, decode, encode
from genetic_addon.formats.cache.folder import CacheFolder

KEYS = [f"{number:032x}" for number in range(5)]
GRID = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


def again(value, known=()):
    return decode(np.concatenate(encode(value, known)), known)


def entry(number, size=1000):
    return [np.full(size, number, np.uint8)]


def test_values_keep_their_types():
    note = Diagnostic("warning", "Hair", "it is long.", suspect_input=True)
    value = [None, True, 1, 1.0, "é\udc80", b"\0", (1, [2]), {(1, "a"): frozenset({3})}, slice(1, 2), note]
    value += [Path("a/b"), np.float32(0.1), np.int64(3), float("inf"), 2**70, np.array(["a", None], object)]
    assert repr(again(value)) == repr(value)
    assert list(map(type, again(value))) == list(map(type, value))


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[::-1, 1:3, ::-2],
        GRID[:0],
        np.array(2.5),
        np.broadcast_to(GRID[0, 0], (2, 5)),
        GRID > 9,
    ],
)
def test_an_array_keeps_its_layout(array):
    found = again(array)
    np.testing.assert_array_equal(found, array, strict=True)
    assert found.flags.writeable == array.flags.writeable
    assert found.strides == array.strides or not array.size


def test_one_object_stays_one_and_known_ones_are_not_stored():
    first, second, third = again([GRID, GRID, print], known=[print])
    assert first is second and third is print


@pytest.mark.parametrize("value", [print, object(), pytest.approx(1)])
def test_only_our_own_values_are_stored(value):
    with pytest.raises(UnstorableError):
        encode(value)


@pytest.mark.parametrize("name", ["cli.terminal:ProgressBar", "formats.files:Path", "formats.files:rename"])
def test_only_our_own_value_classes_are_made(name):
    text = json.dumps([[0], [["dataclass", name]]]).encode()
    with pytest.raises(UnstorableError):
        decode(np.frombuffer(len(text).to_bytes(8, "little") + text, np.uint8))


def test_a_damaged_or_misnamed_entry_is_not_there(tmp_path):
    cache = CacheFolder(tmp_path, 10_000)
    cache.write(KEYS[0], entry(7))
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    assert cache.read(KEYS[0]).tolist() == [7] * 1000
    for damaged in (b"", whole[:-1], whole[:500], whole + b"x", b"\6" + whole[1:], bytes(len(whole))):
        path.write_bytes(damaged)
        assert cache.read(KEYS[0]) is None
    path.with_stem(KEYS[1]).write_bytes(whole)
    assert cache.read(KEYS[1]) is None


def test_what_was_used_longest_ago_makes_room_and_other_files_stay(tmp_path):
    (tmp_path / "thesis.blend").write_bytes(bytes(9000))
    abandoned = tmp_path / f"{KEYS[4]}.0a.partial.genetic-cache"
    abandoned.touch()
    cache = CacheFolder(tmp_path, 3500)
    for number in range(3):
        cache.write(KEYS[number], entry(number))
        os.utime(next(tmp_path.glob(f"{KEYS[number]}.*")), (number, number))
    os.utime(abandoned, (0, 0))
    cache.read(KEYS[0])
    cache.write(KEYS[3], entry(3))
    cache.write(KEYS[4], entry(4, 4000))
    assert [cache.read(key) is not None for key in KEYS] == [True, False, True, True, False]
    cache.shrink(0)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.blend"]


def test_a_folder_that_cannot_be_made_is_an_empty_cache(tmp_path):
    (tmp_path / "file").touch()
    cache = CacheFolder(tmp_path / "file" / "cache", 10_000)
    cache.write(KEYS[0], entry(0))
    assert cache.read(KEYS[0]) is None and cache.size() == 0


def test_readers_never_get_part_of_an_entry_while_others_write_and_remove(tmp_path):
    def work(number):
        cache, key = CacheFolder(tmp_path, 250_000), KEYS[number % 4]
        cache.write(key, entry(number % 4, 100_000))
        return number % 4, cache.read(key)

    with ThreadPoolExecutor(4) as pool:
        found = [(number, data) for number, data in pool.map(work, range(60)) if data is not None]
    assert found and all(len(data) == 100_000 and (data == number).all() for number, data in found)
    assert CacheFolder(tmp_path, 0).size() <= 250_000
