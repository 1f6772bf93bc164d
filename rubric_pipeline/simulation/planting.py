"""Turns the `simulate` command's options into a panel of graders, and says in words what was planted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.errors import InputError, refusal
from rubric_pipeline.phrases import listed
from rubric_pipeline.simulation.graders import CUT_SHIFT, SimulatedGrader

MAX_GRADERS = 10_000
_NAMES_SHOWN = 9
_SIZED = {
    "generous": ("bias", 1, 0.8, 100, "scores too high by {:g}"),
    "harsh": ("bias", -1, 0.8, 100, "scores too low by {:g}"),
    "guesser": ("guess_rate", 1, 0.7, 1, "guesses {:.0%} of the time"),
}
"""For each option: the field that it sets, the sign, the usual size, the largest size, and the words."""
_PLAIN = {
    "central": ("is_central", "keeps to the middle of the scale"),
    "reversed": ("is_reversed", "reads the scale upside down"),
    "constant": ("is_constant", "gives every item the same score"),
}


def plant(
    rubric: Rubric, names: str, noise: float, defects: Mapping[str, Sequence[str]]
) -> tuple[list[SimulatedGrader], list[str]]:
    """The graders, and a sentence for each defect. `defects` holds the values given for each option."""
    panel = _Panel(rubric, _names(names), noise)
    for option, values in defects.items():
        for value in values:
            panel.plant(option, value)
    return panel.in_grading_order(), sorted(panel.planted)


def _names(given: str) -> list[str]:
    names = [name.strip() for name in given.split(",")]
    if given.removeprefix("-").isdecimal():
        if len(given) > len(str(MAX_GRADERS)) or not 1 <= int(given) <= MAX_GRADERS:
            raise refusal(f"--graders {given}", "that is no size for a panel.", f"Give 1 to {MAX_GRADERS:,}.")
        return [f"g{number + 1}" for number in range(int(given))]
    if "" in names or {"=", ":"} & set(given) or max(Counter(names).values()) > 1:
        raise refusal(
            f"--graders {given}", "a name is empty, repeated or holds `=` or `:`.", "Give each grader their own."
        )
    return names


class _Panel:
    def __init__(self, rubric: Rubric, names: list[str], noise: float) -> None:
        self.rubric = rubric
        self.graders = {name: SimulatedGrader(name, noise) for name in names}
        self.planted: list[str] = []
        self._asked = ""

    def plant(self, option: str, value: str) -> None:
        self._asked = f"--{option} {value}"
        name, has_argument, argument = value.partition("=")
        if option in _SIZED:
            field, sign, usual, largest, words = _SIZED[option]
            size = self._size(argument, largest) if has_argument else usual
            self._set(name, field, sign * size)
            self.planted.append(f"`{name}` {words.format(size)}.")
        elif option in _PLAIN:
            field, words = _PLAIN[option]
            self._set(value, field, True)
            self.planted.append(f"`{value}` {words}.")
        elif option == "copy":
            other, has_dimension, key = argument.partition(":")
            if not other or other == name:
                raise self._refusal("a copy needs two different graders.", "Write it as GRADER=OTHER.")
            self._set(name, "copies", self._grader(other).name)
            if has_dimension and key not in self.rubric.keys:
                raise self._refusal(
                    f"there is no dimension `{key}`.", f"Choose from {listed(self.rubric.keys, _NAMES_SHOWN)}."
                )
            self._set(name, "copies_on", key or None)
            self.planted.append(f"`{name}` hands in the scores of `{other}`{f' on `{key}`' if key else ''}.")
        elif option == "confuse":
            key, low, high = self._boundary(argument if has_argument else value)
            for each in [name] if has_argument else self.graders:
                self._set(each, "confuses", (key, low))
            who = f"`{name}` cannot" if has_argument else "No grader can"
            self.planted.append(f"{who} tell {low:g} from {high:g} on `{key}`.")
        elif option == "cuts":
            key, low, high = self._boundary(value)
            for number, each in enumerate(self.graders):
                self._set(each, "moves_cut", (key, low, CUT_SHIFT * (-1) ** number))
            self.planted.append(f"Alternate graders cut between {low:g} and {high:g} on `{key}` in different places.")
        else:
            key, points, position = self._point(value)
            for each in self.graders:
                self._set(each, "never_gives", (key, points[position]))
            self.planted.append(f"Nobody gives {points[position]:g} on `{key}`.")

    def in_grading_order(self) -> list[SimulatedGrader]:
        """Copiers come last, after those whom they copy."""
        for grader in self.graders.values():
            if grader.copies is not None and (source := self.graders[grader.copies].copies) is not None:
                place = f"--copy {grader.name}={grader.copies}"
                raise refusal(place, f"`{grader.copies}` copies `{source}`.", "Copy a grader who does their own work.")
        return sorted(self.graders.values(), key=lambda grader: grader.copies is not None)

    def _grader(self, name: str) -> SimulatedGrader:
        if name not in self.graders:
            raise self._refusal(f"there is no grader `{name}`.", f"Choose from {listed(self.graders, _NAMES_SHOWN)}.")
        return self.graders[name]

    def _set(self, name: str, field: str, value: Any) -> None:
        grader = self._grader(name)
        if getattr(grader, field):
            raise self._refusal(f"`{name}` already has a defect of this kind.", "Plant one of each kind in a grader.")
        self.graders[name] = replace(grader, **{field: value})

    def _size(self, text: str, largest: float) -> float:
        size = _number(text)
        if not 0 < size <= largest:
            raise self._refusal(f"`{text}` is not a size.", f"Give a number above 0, and at most {largest:g}.")
        return size

    def _point(self, text: str) -> tuple[str, list[float], int]:
        key, _, point = text.rpartition(":")
        scales = {each.key: each.points for each in self.rubric.dimensions if not each.is_continuous}
        if key not in scales:
            remedy = (
                f"Write DIMENSION:POINT, with one of {listed(scales, _NAMES_SHOWN)}."
                if scales
                else "Leave this option out."
            )
            raise self._refusal("that names no dimension with scale points.", remedy)
        if _number(point) not in scales[key]:
            points = listed((f"{each:g}" for each in scales[key]), _NAMES_SHOWN)
            raise self._refusal(f"`{point}` is not on the scale of `{key}`.", f"Choose from {points}.")
        return key, scales[key], scales[key].index(_number(point))

    def _boundary(self, text: str) -> tuple[str, float, float]:
        key, points, position = self._point(text)
        if position == len(points) - 1:
            raise self._refusal("there is no point above that one.", "Give the lower of the two points.")
        return key, points[position], points[position + 1]

    def _refusal(self, message: str, remedy: str) -> InputError:
        return refusal(self._asked, message, remedy)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")
