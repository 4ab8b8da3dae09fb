"""Writing a hybrid or an unbaked simulation under the same guard as a crowd."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from pathlib import Path

from ..files import Overwrite, checksum_of
from .folder import GuardedFolder
from .listing import FileRecord, Identity, read_journals


class ResultFolder(GuardedFolder):
    """A folder whose files are all made before any is written."""

    def __init__(
        self, manifest: Path, earlier: Callable[[], Mapping[str, str]], *, overwrite: Overwrite
    ) -> None:
        """`earlier` returns the checksums of an earlier result that may be replaced, with its manifest's."""
        super().__init__(manifest, Identity("", 0), "result", (1, 1), overwrite=overwrite)
        self._earlier = earlier

    def retain(self) -> dict[str, str]:
        """Spare the unedited files of earlier results from removal, and return their checksums."""
        for record in chain(*self._known.values()):
            if (
                record.name != self._manifest.name
                and checksum_of(self.folder / record.name) == record.checksum
            ):
                self.ready[record.name] = FileRecord(record.name, record.checksum)
        return {name: record.checksum for name, record in self.ready.items()}

    def write(self, files: Mapping[str, bytes], manifest: bytes) -> None:
        """Write all the files and then the manifest, or nothing if one is in the way."""
        for name, data in {**files, self._manifest.name: manifest}.items():
            if self.survey(name, "") == "foreign":
                self.check_replaceable(name, data)
        staged = {name: self.staging.write([data]) for name, data in files.items()}
        for name, (partial, checksum) in staged.items():
            self.keep(FileRecord(name, checksum, staged=partial))
        self.publish([manifest])

    def _records(self) -> Iterable[FileRecord]:
        yield from (FileRecord(name, checksum) for name, checksum in self._earlier().items())
        for journal in read_journals(self.staging.folder):
            yield from journal.records
