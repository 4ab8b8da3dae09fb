"""A population as compact, exact bytes, for storing in a .blend.

The mark, a version and the length of a header (little-endian 32-bit each), then one zlib stream: the
header as JSON, followed by the arrays of `_ARRAYS`, row after row.
"""

from __future__ import annotations

import json
import struct
import zlib

import numpy as np

from ...diagnostics import GeneticError
from ...genetics.columns import NOBODY, Columns
from ...genetics.layout import layout_of
from ...genetics.population import MOST_PARENTS, Population, check_pedigree
from .json_format import check_format, genes_from_data, genes_to_data

_VERSION = 1
_MARK = b"GENO"
_START = struct.Struct("<4sII")
_TEXTS = ("ids", "names", "groups")
_ARRAYS = {
    "male": "u1",
    "absent": "u1",
    "ages": "<f8",
    "generations": "<i4",
    "parents": "<i4",
    "origins": "<i4",
    "active": "<i4",
    "passive": "<i4",
}
_LARGEST = 1 << 32


def population_to_bytes(population: Population) -> bytes:
    arrays = population.columns.arrays()
    header = {
        "species": population.genes.species,
        "genes": genes_to_data(population.genes),
        "parents": population.columns.parents.shape[1],
        **{name: arrays[name].tolist() for name in _TEXTS},
    }
    text = json.dumps(header, separators=(",", ":")).encode()
    body = b"".join([text, *(arrays[name].astype(kind).tobytes() for name, kind in _ARRAYS.items())])
    return _START.pack(_MARK, _VERSION, len(text)) + zlib.compress(body, 1)


def population_from_bytes(data: bytes) -> Population:
    try:
        mark, version, length = _START.unpack_from(data)
        if mark != _MARK:
            raise ValueError(mark)
        check_format(version, _VERSION)
        stream = zlib.decompressobj()
        body = stream.decompress(data[_START.size :], _LARGEST)
        if not stream.eof:
            raise ValueError("cut short")
        return _population(body, length)
    except (struct.error, zlib.error, ValueError, KeyError, TypeError, RecursionError) as error:
        raise GeneticError(
            "The stored genomes are damaged. Go back to an earlier save of the file."
        ) from error


def _population(body: bytes, position: int) -> Population:
    header = json.loads(body[:position])
    genes = genes_from_data(header["genes"], header["species"])
    layout = layout_of(genes)
    columns = Columns.blank(layout, len(header["ids"]), min(header["parents"], MOST_PARENTS))
    arrays = columns.arrays()
    for name in _TEXTS:
        arrays[name][:] = header[name]
    for name, kind in _ARRAYS.items():
        stored = np.frombuffer(body, kind, arrays[name].size, position)
        arrays[name][:] = stored.reshape(arrays[name].shape)
        position += stored.nbytes
    limits = [(rows, NOBODY, len(columns) - 1) for rows in (columns.parents, columns.origins)]
    discrete = layout.discrete
    limits += [(rows[:, discrete], 0, layout.high[discrete]) for rows in (columns.active, columns.passive)]
    if position != len(body) or any(((values < low) | (values > high)).any() for values, low, high in limits):
        raise ValueError("out of range")
    check_pedigree(columns)
    return Population(genes, columns)
