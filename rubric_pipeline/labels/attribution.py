"""Settles which key each row of a file was given under, or stops and asks."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rubric_pipeline.arrays import Flags, Ints, look_up
from rubric_pipeline.config.inputs import InputFile
from rubric_pipeline.config.project import name_in
from rubric_pipeline.errors import InputError
from rubric_pipeline.labels.columns import NO_TIME, microseconds
from rubric_pipeline.labels.continuation import Continuation
from rubric_pipeline.labels.meaning import Meanings, Standing
from rubric_pipeline.labels.segments import MAX_CORRECTED_SHARE, Prints, Sighting, locate, sight
from rubric_pipeline.records.entries import Reading, Segment
from rubric_pipeline.records.history import NEVER_RUN
from rubric_pipeline.records.store import Addition, reading_added

Refuse = Callable[[Flags, str, str], InputError]
"""Makes an error at the first of the rows marked, from a message and a remedy."""


@dataclass(frozen=True)
class Group:
    """Rows that were given under one key."""

    key: str
    rows: Flags
    is_dated: bool = False
    assigned_for: str | None = None


class Attribution:
    """One file's rows, in groups by key. `kind` is each row's position in `meanings.kinds`."""

    def __init__(
        self, file: InputFile, digest: str, prints: Prints, kind: Ints, refuse: Refuse, meanings: Meanings
    ) -> None:
        self._file, self._prints, self._kind, self._refusal, self._meanings = file, prints, kind, refuse, meanings
        self._continuation = Continuation(file, prints, meanings.history)
        own = self._continuation.own
        self._history = meanings.history.following(own.segments[-1].key) if own else meanings.history
        self._present, self._digest = self._history.present.key, digest
        assigned = [each.key for each in self._history.records.assignments if each.file_digest == digest]
        self._assigned = assigned[-1] if assigned else None

        self.groups: list[Group] = []
        self._left = np.ones(len(kind), bool)
        self._mingled: list[str] = []
        """Keys of older rows that are in the file but could not be told from the rest."""
        if len(kind):
            for reading in self._continuation.readings(self._left):
                self._keep(reading)
            self._place_by_time()
            self._place_the_rest()
            self._refuse_what_rows_say()

    def standing(self, meanings: Meanings | None = None) -> Ints:
        """Each row's Standing, by `meanings` if its other columns are asked about."""
        standing = np.zeros(len(self._kind), np.int8)
        for group in self.groups:
            np.copyto(standing, look_up((meanings or self._meanings).under(group.key), self._kind), where=group.rows)
        return standing

    def additions(self) -> list[Addition]:
        """The record of this reading, unless it is the last one over again."""
        at, groups = self._continuation, self.groups
        segments = [self._prints.segment(each.rows, each.key, each.is_dated, each.assigned_for) for each in groups]
        reading = Reading(
            file=self._file.shown, view=at.view, place=at.place, rows=self._prints.digest, segments=segments
        )
        return [reading_added(reading)] if segments and reading != at.own else []

    def keys_set_aside(self) -> list[str]:
        """The keys of the groups that have rows which do not count."""
        is_other = {each.key: self._meanings.under(each.key) == Standing.OTHER for each in self.groups if each.key}
        doubted = [each for each in self.groups if each.key and is_other[each.key].any()]
        return [each.key for each in doubted if is_other[each.key][self._kind[each.rows]].any()]

    def _give(self, rows: Flags, key: str, is_dated: bool = False, assigned_for: str | None = None) -> None:
        if not rows.any():
            return
        group, last = Group(key, rows.copy(), is_dated, assigned_for), self.groups[-1] if self.groups else None
        self._left &= ~group.rows
        if last and (last.is_dated, last.assigned_for) == (is_dated, assigned_for) and self._are_alike(last.key, key):
            self.groups[-1] = replace(last, rows=last.rows | group.rows)
        else:
            self.groups.append(group)

    def _are_alike(self, key: str, other: str) -> bool:
        if NEVER_RUN in (key, other):
            return key == other
        return self._history.conditions(key).is_alike(self._history.conditions(other))

    def _keep(self, reading: Reading) -> None:
        # With a wider filter on graders, this evaluator now reads rows that may have been there all along.
        if reading.view == self._continuation.view and reading.place != self._continuation.place:
            self._mingled += [each.key for each in reading.segments if name_in(each.key) in self._history.names]
        unplaced = [segment for segment in reading.segments if not self._keep_segment(segment)]
        # One that has lost a row may be all that is left, now that the others are placed.
        for segment in unplaced if len(unplaced) < len(reading.segments) else []:
            self._keep_segment(segment)

    def _keep_segment(self, segment: Segment) -> bool:
        sighting = sight(self._prints, self._left, segment)
        has_lost_times = segment.last_time is not None and self._prints.time.max() == NO_TIME
        rows = locate(self._prints, self._left, segment, sighting) if len(sighting.rows) else None
        # Rows that are gone may be here still, under a corrected id.
        if has_lost_times or (len(sighting.rows) and (rows is None or rows.sum() < segment.n)):
            self._mingled.append(segment.key)
        if rows is None:
            return False
        if self._assigned is not None and segment.assigned_for == self._digest:
            self._give(rows, self._assigned, assigned_for=self._digest)
        elif self._is_rewritten(segment, sighting, rows):
            cause = "over a twentieth of the scores that were read under other conditions now differ"
            self._ask(rows, segment.key, f"{cause}, so this may be a new round written over the old")
        elif segment.key != NEVER_RUN:
            self._give(rows & ~self._redated(segment), segment.key, segment.is_dated, segment.assigned_for)
        return True

    def _is_rewritten(self, segment: Segment, sighting: Sighting, rows: Flags) -> bool:
        at_stake = self._hangs_on(segment.key)[self._kind[sighting.rows]] & rows[sighting.rows]
        return bool((sighting.is_rewritten & at_stake).sum() > MAX_CORRECTED_SHARE * at_stake.sum())

    def _redated(self, segment: Segment) -> Flags | np.bool_:
        """Rows that only their time had placed before the change, which the evaluator now dates earlier."""
        period = self._history.periods[-1]
        if segment.is_dated and period.is_declared:
            return self._prints.time >= microseconds(period.since)
        return np.False_

    def _place_by_time(self) -> None:
        time = self._prints.time
        if not self._left.any() or time.max() == NO_TIME:
            return
        periods = self._history.periods
        in_force = np.full(len(time), -1, np.int16)
        for index, period in enumerate(periods):
            in_force[time >= microseconds(period.since)] = index
        for index, period in enumerate(periods):
            self._give(self._left & (in_force == index), period.key, not self._are_alike(period.key, self._present))

    def _place_the_rest(self) -> None:
        if not self._left.any():
            return
        doubts = [(key, self._hangs_on(key), "they cannot be told from the older rows") for key in self._mingled]
        if last := self._history.last_key:
            hangs = self._hangs_on(last) & ~self._meanings.is_newcomer(last)
            doubts.append((last, hangs, "they first appear together with a change of wording or model"))
        for key, hangs, cause in doubts:
            if hangs.any() and (unsure := self._left & hangs[self._kind]).any():
                self._ask(self._left, key, cause, unsure)
        is_gone = self._meanings.under(self._present) == Standing.IMPOSSIBLE
        for key, _, _ in doubts if is_gone.any() else []:
            was_there = self._meanings.under(key) != Standing.IMPOSSIBLE
            self._give(self._left & (is_gone & was_there)[self._kind], key)
        self._give(self._left, self._present)

    def _hangs_on(self, key: str) -> Flags:
        """For each kind, whether it counts if it was given now, and not if it was given under `key`."""
        return (self._meanings.under(key) == Standing.OTHER) & (self._meanings.under(self._present) == Standing.SAME)

    def _ask(self, rows: Flags, older: str, cause: str, unsure: Flags | None = None) -> None:
        if self._assigned is not None:
            self._give(rows, self._assigned, assigned_for=self._digest)
            return
        unsure = rows if unsure is None else unsure
        command = f"rubric-pipeline assign {shlex.quote(self._file.shown)}"
        remedy = f"If they were given under the present conditions, run `{command} {self._present}`."
        remedy += f" If under the earlier ones, run `{command} {older}`." if older else ""
        remedy += " If they are a mix, put each round in a file of its own, or add a `time` or `rubric_version` column."
        raise self._refusal(unsure, f"the conditions of {unsure.sum():,} rows are ambiguous: {cause}.", remedy)

    def _refuse_what_rows_say(self) -> None:
        standings = self._meanings.under(self._present)
        for index in np.flatnonzero((standings == Standing.TWO_WORDINGS) | (standings == Standing.UNLISTED_MODEL)):
            kind, rows = self._meanings.kinds[index], self._kind == index
            if not rows.any():
                continue
            if standings[index] == Standing.TWO_WORDINGS:
                name = self._history.configuration.name
                remedy = "Give the edited rubric a new `version`; or, if the edit changed no meaning, run "
                remedy += f"`rubric-pipeline carry-over {name} --by WHO --reason TEXT`."
                raise self._refusal(rows, f"rubric_version {kind.version} names two wordings.", remedy)
            grader = kind.grader or "judge"
            entry = f"models: {{{grader}: {{observed_model_snapshot: {kind.snapshot}}}}}"
            message = f"the row names the model {kind.snapshot}, but its grader is not in `models`."
            raise self._refusal(rows, message, f"Add `{entry}` to {self._history.configuration.file}.")
