"""`rubric-pipeline run` beside pandas, krippendorff and scikit-learn, as whole processes on the same labels.

Usage: speed.py [PART...], of: intervals, scale, shapes, evaluators, huge. The last needs 15 GB of disk.
"""

import sys
import tempfile
from pathlib import Path

import yaml
from options import SEED
from timing import COMMAND, Cost, add_a_label, cost, evaluator, first_run, first_runs, load, median, row, shared

MILLION = 1_000_000
READ = """
import pathlib, sys, pandas, pyarrow, pyarrow.csv
from rubric_pipeline.config.source import Source
from rubric_pipeline.readers.read import read_file
path = pathlib.Path(sys.argv[1], "labels.csv")
"""
READERS = (
    "read_file(path, path.name, Source(path=path.name), 'labels', ['truthfulness', 'presentation'])",
    "text = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())\n"
    "types = dict.fromkeys(['item_id', 'grader_id', 'dimension', 'score'], text)\n"
    "pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=types))",
)


def baseline(project: Path, resamples: int) -> Cost:
    return cost(sys.executable, shared() / "tools/notebook_baseline.py", project, resamples)


def in_turns(project: Path, resamples: int, turns: int, repeats: int = 1) -> tuple[Cost, Cost]:
    """Ours before and after each run of the baseline, since a machine's speed drifts."""
    ours, theirs = first_runs(project, repeats), []
    for _ in range(turns):
        theirs.append(baseline(project, resamples))
        ours += first_runs(project, repeats)
    return median(ours), median(theirs)


def intervals(scratch: Path) -> None:
    for n_labels in (MILLION // 10, MILLION):
        project = load(scratch / str(n_labels), n_labels, seed=SEED)
        ours, theirs = in_turns(project, 1000, turns=3 if n_labels < MILLION else 1, repeats=3)
        row(
            f"{n_labels:,} labels",
            ours,
            f"1,000 resamples: {theirs}",
            f"{theirs.seconds / ours.seconds:.1f} times as fast",
        )
    ours, theirs = in_turns(project, 0, turns=3)
    row("the same million", ours, f"no intervals: {theirs}", f"{ours.seconds / theirs.seconds:.2f} of its time")


def scale(scratch: Path) -> None:
    project = load(scratch, 10 * MILLION, seed=SEED)
    ours, theirs = in_turns(project, 0, turns=3)
    row("ten million labels", ours, f"no intervals: {theirs}", f"{ours.seconds / theirs.seconds:.2f} of its time")
    again = cost(*COMMAND, "run", "--project", project)
    row("ten million, nothing changed", again, "the first run", f"{again.seconds / ours.seconds:.0%} of its time")
    tolerant, bare = (median([cost(sys.executable, "-c", READ + code, project) for _ in range(3)]) for code in READERS)
    extra = (tolerant.seconds - bare.seconds) / ours.seconds
    row("reading them, with every tolerance", tolerant, f"Arrow alone: {bare}", f"{extra:.0%} of the run more")
    add_a_label(project)
    grown = cost(*COMMAND, "run", "--project", project)
    row("ten million, one row added", grown, "the first run", f"{grown.seconds / ours.seconds:.0%} of its time")
    rewrite(project / "labels.csv", "FROM rows ORDER BY random()")
    ours, theirs = in_turns(project, 0, turns=1)
    row("ten million, shuffled", ours, f"no intervals: {theirs}", f"{ours.seconds / theirs.seconds:.2f} of its time")


def huge(scratch: Path) -> None:
    """The generator cannot make so many at once, so ten million are repeated under new item ids."""
    project = load(scratch, 10 * MILLION, seed=SEED)
    tenth = first_run(project)
    for name in ("labels", "gold"):
        ids = "replace(item_id, 'item-0', 'item-' || range) AS item_id"
        rewrite(project / f"{name}.csv", f"SELECT rows.* REPLACE ({ids}) FROM range(10), rows")
    whole = first_run(project, repeats=1)
    row(
        "a hundred million labels",
        whole,
        f"ten million: {tenth}",
        f"{whole.seconds / tenth.seconds:.1f} times its time",
    )


def shapes(scratch: Path) -> None:
    as_generated = load(scratch / "plain", MILLION, seed=SEED)
    for name, reshape in SHAPES.items():
        project = load(scratch / reshape.__name__, MILLION, 5000 if reshape is as_it_is else 20, SEED)
        rubric = yaml.safe_load((project / "rubric.yaml").read_text())
        reshape(project, rubric)
        (project / "rubric.yaml").write_text(yaml.safe_dump(rubric))
        turns = [(first_run(project, 1), first_run(as_generated, 1)) for _ in range(3)]
        own, plain = (median(list(each)) for each in zip(*turns, strict=True))
        row(
            f"a million {name}", own, f"the plain million: {plain}", f"{own.seconds / plain.seconds:.2f} times its time"
        )


def as_it_is(project: Path, rubric: dict) -> None:
    """The generator has made the shape."""


def forty_dimensions(project: Path, rubric: dict) -> None:
    """Each ten items become one."""
    rubric["dimensions"] = [each | {"key": f"{each['key']}_{n}"} for n in range(10) for each in rubric["dimensions"]]
    rubric["gates"] = [each | {"dimension": f"{each['dimension']}_0"} for each in rubric["gates"]]
    merged = "item_id[:-2] AS item_id, dimension || '_' || item_id[-1] AS dimension"
    for name in ("labels", "gold"):
        rewrite(project / f"{name}.csv", f"SELECT * REPLACE ({merged}) FROM rows")


def to_a_hundred(project: Path, rubric: dict, is_continuous: bool = False) -> None:
    for each in rubric["dimensions"]:
        each |= {
            "scale": {"min": 0, "max": 100} if is_continuous else list(range(101)),
            "anchors": {0: "Worst", 100: "Best"},
        }
    rubric["gates"] = [each | {"at_or_below": 40} for each in rubric["gates"]]
    rubric["adjudicate_when_gap_at_least"] = 40
    spread = f"round((score - random()) * 20, {3 if is_continuous else 0}) AS score"
    rewrite(project / "labels.csv", f"SELECT * REPLACE ({spread}) FROM rows")
    rewrite(project / "gold.csv", "SELECT * REPLACE (score * 20 - 10 AS score) FROM rows")


def continuous(project: Path, rubric: dict) -> None:
    to_a_hundred(project, rubric, is_continuous=True)


def many_files(project: Path, rubric: dict) -> None:
    header, *lines = (project / "labels.csv").read_text().splitlines(keepends=True)
    (project / "labels.csv").unlink()
    for first in range(0, len(lines), 1000):
        (project / f"labels-{first}.csv").write_text(header + "".join(lines[first : first + 1000]))


def evidence(project: Path, rubric: dict) -> None:
    write = (
        f"simulate_evidence({MILLION}, {SEED}).to_csv({str(project / 'evidence.csv')!r}, index=False, columns=COLUMNS)"
    )
    columns = ["item_id", "slice", "truth", "generator_answer", "evaluator_answer", "evaluator_verdict"]
    code = f"from rubric_pipeline.simulation.evidence import simulate_evidence; COLUMNS = {columns}; {write}"
    cost(sys.executable, "-c", code)
    evaluator(project, held_out={"evidence": "evidence.csv"})


def evaluators(scratch: Path) -> None:
    for number in range(50):
        own = load(scratch / str(number), 2000, seed=SEED + number)
        evaluator(
            scratch,
            f"e{number}",
            rubric=str(own / "rubric.yaml"),
            labels=f"{number}/labels.csv",
            gold=f"{number}/gold.csv",
        )
    whole = first_run(scratch, repeats=1)
    row("50 evaluators of 2,000 labels", whole, "", f"{whole.seconds / 50:.2f} s each")


def rewrite(path: Path, query: str) -> None:
    """In a process of its own: a child's peak memory starts from its parent's."""
    partial = path.with_suffix(".new")
    sql = f"CREATE TABLE rows AS FROM '{path}'; SELECT setseed({SEED / 10**6}); "
    sql += f"COPY ({query}) TO '{partial}' (FORMAT csv)"
    cost(sys.executable, "-c", f"import duckdb; duckdb.execute({sql!r})")
    partial.replace(path)


SHAPES = {
    "with 5,000 graders": as_it_is,
    "on 40 dimensions": forty_dimensions,
    "on whole numbers from 0 to 100": to_a_hundred,
    "on a continuous scale": continuous,
    "in 1,000 files": many_files,
    "rows of evidence": evidence,
}
PARTS = {part.__name__: part for part in (intervals, scale, shapes, evaluators, huge)}

if __name__ == "__main__":
    print(f"Seed {SEED}\n\n| work | rubric-pipeline | beside | result |\n| --- | --- | --- | --- |")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))
