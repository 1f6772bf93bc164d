"""Which earlier readings a file continues."""

from collections.abc import Iterator
from itertools import takewhile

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
        yield from (each for each in fuller if self._holds(each, left))
        if own and not self._is_accounted_for(own, left):
            yield own
        for each in takewhile(lambda _: left.any(), self._records.last_readings):
            if self._was_merged_in(each, own, left) if own else self._is_this_file(each, left):
                yield each

    def _is_accounted_for(self, reading: Reading, left: Flags) -> bool:
        """Its rows are in the file, but within a fuller reading."""
        return not self._holds(reading, left) and self._holds(reading, np.ones_like(left))

    def _was_merged_in(self, other: Reading, own: Reading, left: Flags) -> bool:
        """Another file's rows, added to this one. Those of a larger file were found among the fuller readings."""
        return other.place != self.place and other.n_rows <= own.n_rows and self._holds(other, left)

    def _holds(self, reading: Reading, among: Flags) -> bool:
        return bool(among.any()) and all(holds(self._prints, among, segment) for segment in reading.segments)

    def _is_this_file(self, reading: Reading, among: Flags) -> bool:
        """Read with other options. Other columns of a wide file, such as another judge's, are not its rows."""
        if reading.file != self._shown or reading.view == self.view:
            return reading.view == self.view
        differs = np.concatenate([sight(self._prints, among, segment).is_rewritten for segment in reading.segments])
        return bool(differs.sum() <= MAX_CORRECTED_SHARE * len(differs))
