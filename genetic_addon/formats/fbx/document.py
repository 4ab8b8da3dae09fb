"""The frame of a file: its header, its objects and the connections between them."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ..engines import Engine
from .binary import CREATION_TIME, FILE_ID, VERSION, FbxRecord, Long, Slot, Value, fixed, record

CREATOR = "Genetic Characters"
SCENE = Long(0)
_TIME_MODES: dict[float, int] = {24: 11, 25: 10, 30: 6, 48: 5, 50: 4, 60: 3, 100: 2, 120: 1}
_CUSTOM_TIME = 14
_PROPERTY_TYPES = {
    "int": ("int", "Integer", ""),
    "enum": ("enum", "", ""),
    "bool": ("bool", "", ""),
    "double": ("double", "Number", ""),
    "time": ("KTime", "Time", ""),
    "distance": ("Distance", "", ""),
    "text": ("KString", "", ""),
    "path": ("KString", "XRefUrl", ""),
    "colour": ("Color", "", "A"),
    "number": ("Number", "", "A"),
    "Lcl Translation": ("Lcl Translation", "", "A"),
    "Lcl Rotation": ("Lcl Rotation", "", "A"),
    "Lcl Scaling": ("Lcl Scaling", "", "A"),
}


def prop(name: str, kind: str, *values: Value) -> FbxRecord:
    return FbxRecord("P", (name, *_PROPERTY_TYPES[kind], *values))


def properties(*entries: FbxRecord | None) -> FbxRecord:
    return record("Properties70", *entries)


class Document:
    """An FBX file being built, in the engine's axes and in centimetres, so no node is rotated or scaled."""

    def __init__(self, rate: float, engine: Engine) -> None:
        self._rate, self.engine = rate, engine
        self.takes: list[FbxRecord] = []
        self._objects: list[FbxRecord] = []
        self._connections: list[FbxRecord] = []
        self._counts = Counter(["GlobalSettings"])
        self._ids = itertools.count(1_000_000)

    def reserve(self) -> Long:
        """Return an id for an object that is added later."""
        return Long(next(self._ids))

    def add(
        self,
        kind: str,
        name: str | Slot,
        family: str,
        subtype: str,
        *children: FbxRecord | None,
        reserved: Long | None = None,
    ) -> Long:
        """Add an object, and return its id."""
        identity, suffix = reserved or self.reserve(), f"\x00\x01{family}"
        self._counts[kind] += 1
        if isinstance(name, Slot):
            label: Value = Slot(name.key, name.size, "text", suffix=suffix.encode())
        else:
            label = name.replace("\x00", "").replace("\x01", "") + suffix
        self._objects.append(record(kind, identity, label, subtype, *children))
        return identity

    def model(self, name: str, subtype: str, parent: Long, *transform: FbxRecord) -> Long:
        identity = self.add(
            "Model",
            name,
            "Model",
            subtype,
            record("Version", 232),
            properties(*transform, prop("DefaultAttributeIndex", "int", 0), prop("InheritType", "enum", 1)),
            record("MultiLayer", 0),
            record("MultiTake", 0),
            record("Shading", True),
            record("Culling", "CullingOff"),
        )
        self.connect(identity, parent)
        return identity

    def add_attribute(self, model: Long, name: str, subtype: str, *children: FbxRecord) -> None:
        self.connect(self.add("NodeAttribute", name, "NodeAttribute", subtype, *children), model)

    def connect(self, child: Long, parent: Long, to_property: str | None = None) -> None:
        self._connections.append(_connection(child, parent, to_property))

    def pop_records(self) -> tuple[list[FbxRecord], list[FbxRecord]]:
        """Remove and return the objects and connections so far. They must be given back to `records`."""
        records, self._objects, self._connections = (self._objects, self._connections), [], []
        return records

    def records(
        self, objects: Sequence[FbxRecord] = (), connections: Sequence[FbxRecord] = ()
    ) -> list[FbxRecord]:
        counts = self._counts
        definitions = [record("ObjectType", kind, record("Count", count)) for kind, count in counts.items()]
        source = FbxRecord("P", ("SourceObject", "object", "", ""))
        settings = properties(source, prop("ActiveAnimStackName", "text", ""))
        scene = record("Document", Long(999_999), "Scene", "Scene", settings, record("RootNode", SCENE))
        return [
            _header(),
            record("FileId", FILE_ID),
            record("CreationTime", CREATION_TIME),
            record("Creator", CREATOR),
            _settings(self._rate, self.engine),
            record("Documents", record("Count", 1), scene),
            record("References"),
            record("Definitions", record("Version", 100), record("Count", counts.total()), *definitions),
            record("Objects", *objects, *self._objects),
            record("Connections", *connections, *self._connections),
            record("Takes", record("Current", ""), *self.takes),
        ]


@lru_cache(maxsize=1 << 14)
def _connection(child: Long, parent: Long, to_property: str | None) -> FbxRecord:
    """Return the record of a connection. Files number their objects alike, so most have been seen before."""
    return fixed("C", "OP", child, parent, to_property) if to_property else fixed("C", "OO", child, parent)


def _header() -> FbxRecord:
    # A fixed date, so that one seed gives the same bytes every time.
    stamp = {"Version": 1000, "Year": 1970, "Month": 1, "Day": 1, "Hour": 10}
    stamp |= dict.fromkeys(("Minute", "Second", "Millisecond"), 0)
    return record(
        "FBXHeaderExtension",
        record("FBXHeaderVersion", 1003),
        record("FBXVersion", VERSION),
        record("EncryptionType", 0),
        record("CreationTimeStamp", *(record(name, value) for name, value in stamp.items())),
        record("Creator", CREATOR),
    )


def _settings(rate: float, engine: Engine) -> FbxRecord:
    up, front, sign = (1, 2, 1) if engine.up == "Y" else (2, 1, -1)
    axes = {
        "UpAxis": up, "UpAxisSign": 1, "FrontAxis": front, "FrontAxisSign": sign,
        "CoordAxis": 0, "CoordAxisSign": 1, "OriginalUpAxis": -1, "OriginalUpAxisSign": 1,
    }  # fmt: skip
    return record(
        "GlobalSettings",
        record("Version", 1000),
        properties(
            *(prop(name, "int", value) for name, value in axes.items()),
            prop("UnitScaleFactor", "double", 1.0),
            prop("OriginalUnitScaleFactor", "double", 1.0),
            prop("TimeMode", "enum", _TIME_MODES.get(rate, _CUSTOM_TIME)),
            prop("CustomFrameRate", "double", float(rate)),
        ),
    )
