"""Which earlier readings a file continues."""

from collections.abc import Iterator

import numpy as np

from rubric_pipeline.arrays import Flags
from rubric_pipeline.config.inputs import InputFile
from rubric_pipeline.digests import digest_of
from rubric_pipeline.labels.segments import MAX_CORRECTED_SHARE, Prints, holds, sight
from rubric_pipeline.records.entries import Reading
from rubric_pipeline.records.history import History


class Continuation:
    """A file continues one that had the same path, or all of whose rows it holds."""

    def __init__(self, file: InputFile, prints: Prints, history: History) -> None:
        self._shown, self._prints, self._records = file.shown, prints, history.records
        self.view = digest_of([file.shown, file.source.columns, file.source.sheet])[:16]
        self.place = digest_of([self.view, sorted(file.source.graders or []), history.present.rubric_name])[:16]
        self.own = self._records.reading_at(self.place)

    def readings(self, left: Flags) -> Iterator[Reading]:
        """The likeliest first. Between them, the caller clears in `left` the rows that it has accounted for."""
        own, digest = self.own, self._prints.digest
        if same := own if own and own.rows == digest else self._records.reading_of(digest):
            yield same
            return
        # A file that was cut short, or kept under another name for a while, has a fuller reading than its last.
        fuller = self._records.readings_of_size(own.n_rows if own else 0, len(left))
        for reading in fuller:
            if self._holds(reading, left):
                yield reading
        if own:
            is_within_a_fuller = not self._holds(own, left) and self._holds(own, np.ones_like(left))
            yield from [] if is_within_a_fuller else [own]
        for reading in self._records.last_readings:
            if not left.any():
                return
            is_smaller = own is not None and reading.place != self.place and reading.n_rows <= own.n_rows
            if self._holds(reading, left) if is_smaller else own is None and self._is_this_file(reading, left):
                yield reading

    def _holds(self, reading: Reading, among: Flags) -> bool:
        return bool(among.any()) and all(holds(self._prints, among, segment) for segment in reading.segments)

    def _is_this_file(self, reading: Reading, among: Flags) -> bool:
        """Read with other options. Other columns of a wide file, such as another judge's, are not its rows."""
        if reading.file != self._shown or reading.view == self.view:
            return reading.view == self.view
        differs = np.concatenate([sight(self._prints, among, segment).is_rewritten for segment in reading.segments])
        return bool(differs.sum() <= MAX_CORRECTED_SHARE * len(differs))
