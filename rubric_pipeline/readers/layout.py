"""Which column holds what. Where a table could be read in two ways, it is refused, with the option that settles it."""

import re
from dataclasses import dataclass, field

import pyarrow as pa

from rubric_pipeline.errors import InputError
from rubric_pipeline.phrases import listed_names
from rubric_pipeline.readers.cells import Scores, slug
from rubric_pipeline.readers.grid import Grid
from rubric_pipeline.readers.names import CHOSEN, OWN, USUAL, VAGUE, Names

_ESSENTIAL = ("item_id", "grader_id", "dimension", "score")
_SUMMARY = r"(grand_)?totals?|sum|mean|average|avg|median|std|sd|stdev|count"
SUMMARY = re.compile(rf"{_SUMMARY}|min|max")
_NO_GRADERS_SCORES = re.compile(
    rf"(.*_)?({_SUMMARY}|gold|truth|consensus|majority|agreement|index|row|rank|length|tokens|seconds|duration"
    r"|confidence)|final|batch|round|slice|unnamed_\d+|index_level_\d+|"
)
_NO_GRADERS_NAME = re.compile(
    r"(.*_)?(text|prompt|response|question|answer|output|input|context|category|topic|language|split|reason|reasoning"
    r"|rationale|explanation)"
)


class NotATable(InputError):
    """The grid lacks an item or a score, as a workbook's sheet of instructions does."""


@dataclass
class Layout:
    name: str = "long"
    positions: dict[str, int] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    spread_field: str | None = None
    """In a wide table, the field that the headers of the score columns give."""
    spread: dict[int, str] = field(default_factory=dict)
    """Those columns, with the dimension or the grader of each."""
    status_position: int | None = None
    """The column in which Mechanical Turk marks rejected work."""
    origins: dict[str, str] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return name in self.positions or name in self.constants or name == self.spread_field

    def give(self, name: str, value: str, origin: str) -> None:
        self.constants[name], self.origins[name] = value, f"`{value}`, from {origin}"


def is_mturk(grid: Grid) -> bool:
    return {"WorkerId", "AssignmentStatus"} <= set(grid.headers.values())


class Planner:
    """Works out one grid's layout."""

    def __init__(self, names: Names, grid: Grid) -> None:
        self.names, self.request, self.source, self.grid = names, names.request, names.request.source, grid
        self.layout = Layout()
        self.candidates: dict[str, dict[int, int]] = {}
        self.dimensions: dict[str, dict[int, int]] = {}
        for position, header in grid.headers.items():
            for name in (chosen := names.chosen(header)):
                self.candidates.setdefault(name, {})[position] = CHOSEN - (header == names.chosen_fields[name])
            if not chosen and (found := names.field(header)):
                self.candidates.setdefault(found[0], {})[position] = found[1]
            if not chosen and (found := names.dimension(header)):
                self.dimensions.setdefault(found[0], {})[position] = found[1]

    def plan(self) -> Layout:
        """All but a grader that only the file's or the sheet's name can give."""
        layout, headers = self.layout, self.grid.headers
        if is_mturk(self.grid):
            layout.status_position = next(at for at, header in headers.items() if header == "AssignmentStatus")
            inputs = [at for at, header in headers.items() if header.startswith("Input.")]
            if len(inputs) == 1:
                self.candidates.setdefault("item_id", {inputs[0]: VAGUE})
        for name, theirs in self.names.chosen_fields.items():
            if theirs and name not in self.candidates:
                raise self._absent(f"`columns` gives `{theirs}` for `{name}`, but no column has that name.", name)
        if "item_id" not in self.candidates:
            raise self._absent("no column names the item.", "item_id")
        is_wide = self.request.has_scores and self._is_wide_by_dimension()
        if is_wide:
            self._spread_dimensions()
        self._drop_vague_names()
        for name, ranks in self.candidates.items():
            ranks = {at: rank for at, rank in ranks.items() if at not in layout.spread}
            if ranks and not (is_wide and name in ("score", "dimension")):
                layout.positions[name] = self._surest(name, ranks)
                layout.origins[name] = headers[layout.positions[name]]
        for name, value in (("grader_id", self.source.grader_id), ("dimension", self.source.dimension)):
            if value and name in layout.positions:
                self.request.note(f"The source's `{name}` is not used: the file has a column for it.")
            elif value and name in self.request.fields and not layout.has(name):
                layout.give(name, value, "the source")
        if self.request.has_scores:
            self._complete_scores()
        return layout

    def name_grader(self, name: str, origin: str) -> None:
        """Takes the grader from a file's or a sheet's name, unless a column may hold it."""
        if not self.source.grader_from and name not in self.request.known_graders:
            doubtful = [self.grid.headers[at] for at in self._unclaimed() if self._may_name_graders(at)]
            if doubtful:
                raise self._refusal(
                    f"no column is known to name the grader, but {listed_names(doubtful)} may.",
                    f"Add `columns: {{grader_id: {doubtful[0]}}}` to the source, or `grader_from: {origin}` if the "
                    f"{origin}'s name is the grader, or a `grader_id`.",
                )
        self.layout.give("grader_id", name, f"the {origin}'s name")
        self.request.note(f"No column names the grader, so it is the {origin}'s name, `{name}`.")

    def unread(self) -> list[str]:
        used = {*self.layout.positions.values(), *self.layout.spread, self.layout.status_position}
        return [header for position, header in self.grid.headers.items() if header and position not in used]

    def _refusal(self, message: str, remedy: str) -> InputError:
        place = f"in `{self.grid.name}`, " if self.grid.name else ""
        return self.request.refusal(place + message, remedy, self.grid.header_line)

    def _absent(self, message: str, name: str, more: str = "") -> NotATable:
        found = listed_names(filter(None, self.grid.headers.values()), 30)
        remedy = f"Head a column `{name}`, or add `columns: {{{name}: <its name>}}` to the source{more}."
        return NotATable(*self._refusal(f"{message} Its columns are {found or 'all unnamed'}.", remedy).problems)

    def _surest(self, name: str, ranks: dict[int, int]) -> int:
        best = min(ranks.values())
        # In a table that is not in our own words throughout, `rating` is as likely to be the score as `score` is.
        is_in_our_words = all(min(self.candidates.get(other, {0: OWN}).values()) <= OWN for other in _ESSENTIAL)
        if name == "score" and best == OWN and not is_in_our_words:
            best = USUAL
        rivals = [position for position, rank in ranks.items() if rank <= best]
        if len(rivals) > 1:
            headers = [self.grid.headers[position] for position in rivals]
            remedy = f"Add `columns: {{{name}: {headers[0]}}}` to the source, naming the right one."
            raise self._refusal(
                f"more than one column could be `{name}`: {listed_names(headers)}.",
                remedy if len(set(headers)) > 1 else "Rename or delete all but one.",
            )
        return rivals[0]

    def _drop_vague_names(self) -> None:
        """An option outranks a header such as `user_id` or `metric`."""
        given = {"grader_id": self.source.grader_id or self.source.grader_from, "dimension": self.source.dimension}
        for name, value in given.items():
            if value and min(self.candidates.get(name, {0: OWN}).values()) >= VAGUE:
                del self.candidates[name]

    def _is_wide_by_dimension(self) -> bool:
        scores = self.candidates.get("score", {})
        if not self.dimensions or (scores and ("dimension" in self.candidates or min(scores.values()) <= CHOSEN)):
            return False
        wide = {position: rank for ranks in self.dimensions.values() for position, rank in ranks.items()}
        others = {position: USUAL for position, rank in scores.items() if position not in wide and rank < VAGUE}
        if others and len(self.dimensions) == 1 and min(wide.values()) > CHOSEN:
            self._surest("score", others | dict.fromkeys(wide, USUAL))
        return True

    def _spread_dimensions(self) -> None:
        for key, theirs in self.names.chosen_dimensions.items():
            if theirs and key not in self.dimensions:
                raise self._absent(f"`columns` gives `{theirs}` for `{key}`, but no column has that name.", key)
        columns = {self._surest(key, ranks): key for key, ranks in self.dimensions.items()}
        self._spread("dimension", dict(sorted(columns.items())))

    def _spread(self, name: str, columns: dict[int, str]) -> None:
        layout = self.layout
        layout.name, layout.spread_field, layout.spread = f"wide by {name.removesuffix('_id')}", name, columns
        layout.origins[name] = "the headers"
        layout.origins["score"] = listed_names(self.grid.headers[position] for position in columns)

    def _complete_scores(self) -> None:
        layout = self.layout
        if not layout.has("dimension") and (key := self.names.key(self.grid.name or "")):
            layout.give("dimension", key, "the sheet's name")
        if "score" not in layout.positions and not layout.spread:
            self._spread_graders()
        if not layout.has("dimension"):
            if self.request.sole_dimension is None:
                raise self._refusal(
                    "no column names the dimension, and no header is one of the rubric's keys "
                    f"({listed_names(self.request.dimensions)}). "
                    f"Its columns are {listed_names(self.grid.headers.values(), 30)}.",
                    "Add `dimension: <key>` to the source, or `columns: {dimension: <its name>}`, or "
                    "`columns: {<key>: <its name>}` for each dimension that has a column.",
                )
            layout.give("dimension", self.request.sole_dimension, "the rubric")

    def _spread_graders(self) -> None:
        headers, chosen = self.grid.headers, self.source.graders
        columns = []
        if not self.layout.has("grader_id") and self.request.role != "decisions":
            named = self.request.known_graders if chosen is None else chosen
            guessed = [at for at in self._unclaimed() if self._holds_scores(at)] if chosen is None else []
            columns = [at for at, header in headers.items() if header in named]
            # One column of numbers under a name that we do not know is more likely the score than a grader.
            columns = sorted({*columns, *guessed}) if columns or len(guessed) > 1 else []
        if not columns:
            more = ", or `columns: {<key>: <its name>}` for a dimension's column, or `graders` for graders' columns"
            raise self._absent("no column holds scores under a name that is known.", "score", more)
        if len({headers[at] for at in columns}) < len(columns):
            raise self._refusal("two graders' columns have the same header.", "Give each grader a name of its own.")
        self._spread("grader_id", {at: headers[at] for at in columns})

    def _unclaimed(self) -> list[int]:
        claimed = {at for ranks in (*self.candidates.values(), *self.dimensions.values()) for at in ranks}
        slugs = {at: slug(header) for at, header in self.grid.headers.items() if at not in claimed}
        # Max is a name, unless Min stands beside it.
        bounds = {"min", "max"} if {"min", "max"} <= set(slugs.values()) else ()
        return [at for at, name in slugs.items() if name not in bounds and not _NO_GRADERS_SCORES.fullmatch(name)]

    def _holds_scores(self, position: int) -> bool:
        cells = pa.array(self.grid.sample(position, 200), pa.string())
        _, reasons = Scores(self.source.scores, ",").of_cells(cells)
        return len(cells) > 0 and 2 * reasons.to_pylist().count("unreadable") <= len(cells)

    def _may_name_graders(self, position: int) -> bool:
        if _NO_GRADERS_NAME.fullmatch(slug(self.grid.headers[position])):
            return False
        cells = self.grid.sample(position)
        are_short = all(len(cell) <= 80 and cell.count(" ") <= 3 for cell in cells)
        return bool(cells) and are_short and (len(cells) < 50 or len(set(cells)) < len(cells))
