"""The one error that users see, and what it is made of."""

from dataclasses import dataclass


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
