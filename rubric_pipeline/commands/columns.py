"""Tables for the terminal."""

from collections.abc import Container, Iterator

from rubric_pipeline.report.terminal import printable


def aligned(rows: list[list[str]], to_the_right: Container[int] = ()) -> Iterator[str]:
    """A line for each row, with the columns padded to one width."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(widths[at]) if at in to_the_right else cell.ljust(widths[at]) for at, cell in enumerate(row)
        )
        yield "  ".join(cells).rstrip()
