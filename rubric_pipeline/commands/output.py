"""What commands print. Users' text never reaches the terminal as a control sequence."""

import click

from rubric_pipeline.errors import InputError
from rubric_pipeline.report.terminal import printable

USER_ERRORS = (InputError, OSError)
"""What bad input, a full disk or a missing permission raise. Anything else is a fault of this program."""


def show(text: str, is_error: bool = False) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))), err=is_error)


def complain(error: Exception) -> None:
    if isinstance(error, OSError):
        remedy = "Check the path, its permissions and the disk's free space, and run again."
        show(f"error: {error.filename or 'a file'}: {error.strerror or error}. {remedy}", is_error=True)
    elif isinstance(error, InputError):
        show("\n".join(f"error: {problem}" for problem in error.problems), is_error=True)
