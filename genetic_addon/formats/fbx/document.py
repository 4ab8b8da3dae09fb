"""The frame of a file: its header, its objects and the connections between them."""

from __future__ import annotations

from collections import Counter

from .binary import CREATION_TIME, FILE_ID, VERSION, Long, Record, Slot, Value, record

CREATOR = "Genetic Characters"
SCENE = Long(0)
_TIME_MODES: dict[float, int] = {24: 11, 25: 10, 30: 6, 48: 5, 50: 4, 60: 3}
_CUSTOM_TIME = 14
_PROPERTY_TYPES = {
    "int": ("int", "Integer", ""),
    "enum": ("enum", "", ""),
    "bool": ("bool", "", ""),
    "double": ("double", "Number", ""),
    "time": ("KTime", "Time", ""),
    "text": ("KString", "", ""),
    "path": ("KString", "XRefUrl", ""),
    "colour": ("Color", "", "A"),
    "number": ("Number", "", "A"),
    "Lcl Translation": ("Lcl Translation", "", "A"),
    "Lcl Rotation": ("Lcl Rotation", "", "A"),
}


def prop(name: str, kind: str, *values: Value) -> Record:
    return Record("P", (name, *_PROPERTY_TYPES[kind], *values))


def properties(*entries: Record | None) -> Record:
    return record("Properties70", *entries)


class Document:
    """Y up, facing +Z, in centimetres: what engines take with no turn and no scale on any node."""

    def __init__(self, rate: float = 30.0) -> None:
        self._rate = rate
        self.takes: list[Record] = []
        self._objects: list[Record] = []
        self._connections: list[Record] = []

    def add(self, kind: str, name: str | Slot, family: str, subtype: str, *children: Record | None) -> Long:
        """Add an object, and return its id."""
        identity, suffix = Long(1_000_000 + len(self._objects)), f"\x00\x01{family}"
        if isinstance(name, Slot):
            label: Value = Slot(name.key, name.size, "text", suffix=suffix.encode())
        else:
            label = name.replace("\x00", "").replace("\x01", "") + suffix
        self._objects.append(record(kind, identity, label, subtype, *children))
        return identity

    def model(self, name: str, subtype: str, parent: Long, *transform: Record) -> Long:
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

    def connect(self, child: Long, parent: Long, to_property: str | None = None) -> None:
        self._connections.append(record("C", "OP" if to_property else "OO", child, parent, to_property))

    def records(self) -> list[Record]:
        counts = Counter(["GlobalSettings", *(item.name for item in self._objects)])
        definitions = [record("ObjectType", kind, record("Count", count)) for kind, count in counts.items()]
        scene = record(
            "Document",
            Long(999_999),
            "Scene",
            "Scene",
            properties(
                Record("P", ("SourceObject", "object", "", "")), prop("ActiveAnimStackName", "text", "")
            ),
            record("RootNode", SCENE),
        )
        return [
            _header(),
            record("FileId", FILE_ID),
            record("CreationTime", CREATION_TIME),
            record("Creator", CREATOR),
            _settings(self._rate),
            record("Documents", record("Count", 1), scene),
            record("References"),
            record("Definitions", record("Version", 100), record("Count", counts.total()), *definitions),
            record("Objects", *self._objects),
            record("Connections", *self._connections),
            record("Takes", record("Current", ""), *self.takes),
        ]


def _header() -> Record:
    # A fixed date, so that one seed gives the same bytes every time.
    stamp = {
        "Version": 1000,
        "Year": 1970,
        "Month": 1,
        "Day": 1,
        "Hour": 10,
        "Minute": 0,
        "Second": 0,
        "Millisecond": 0,
    }
    return record(
        "FBXHeaderExtension",
        record("FBXHeaderVersion", 1003),
        record("FBXVersion", VERSION),
        record("EncryptionType", 0),
        record("CreationTimeStamp", *(record(name, value) for name, value in stamp.items())),
        record("Creator", CREATOR),
    )


def _settings(rate: float) -> Record:
    axes = {
        "UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1,
        "OriginalUpAxis": -1, "OriginalUpAxisSign": 1,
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
