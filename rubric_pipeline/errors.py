"""The one error that users see, and what it is made of."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Problem:
    """Something that a user must fix: where it is, what is wrong and what to do."""

    file: str
    message: str
    remedy: str
    line: int | None = None

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.message} {self.remedy}"


class InputError(Exception):
    """Bad input or a refused request. The command line prints it without a traceback and exits 1."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(file: object, message: str, remedy: str, line: int | None = None) -> InputError:
    """An error with a single problem."""
    return InputError(Problem(str(file), message, remedy, line))


class HeldError(InputError):
    """The scores of a held run were asked for."""


class Problems:
    """Gathers the problems of several checks, so that a user hears of all at once. They are raised on leaving."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}

    def add(self, *problems: Problem) -> None:
        self._found |= dict.fromkeys(problems)

    @contextmanager
    def gather(self) -> Iterator[None]:
        """Notes the problems of a check that fails, and goes on after it."""
        try:
            yield
        except InputError as error:
            self.add(*error.problems)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            self.add(*error.problems)
        if self._found and (error is None or isinstance(error, InputError)):
            raise InputError(*self._found) from None
