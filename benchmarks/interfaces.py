"""Every other interface, as a whole process, on a small and a large project."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from options import SEED
from timing import COMMAND, IMPORTS, cost, load, median, row


def interfaces(project: Path) -> Iterator[tuple[str, tuple[object, ...]]]:
    """In an order in which each has what it needs. Labels are released by a sign-off if not by their gold."""
    at = ("--project", project)
    files = ("--rubric", project / "rubric.yaml", "--labels", project / "labels.csv", "--gold", project / "gold.csv")
    cost(*COMMAND, "run", *at)
    cost(*COMMAND, "sign-off", "load", "--by", "benchmark", "--reason", "timing", *at, allowed=(0, 1))
    yield "--help", (*COMMAND, "--help")
    yield "status", (*COMMAND, "status", *at)
    yield "validate --rubric", (*COMMAND, "validate", *files[:2])
    yield "export", (*COMMAND, "export", "load", "--out", project / "out.parquet", *at)
    yield "run, unchanged", (*COMMAND, "run", *at)
    yield (
        "read_gated_scores",
        (sys.executable, "-c", f"import rubric_pipeline as r; r.read_gated_scores('load', '{project}')"),
    )
    yield "validate", (*COMMAND, "validate", *at)
    yield "score", (*COMMAND, "score", *files)
    yield "report", (*COMMAND, "report", *files, "--outdir", project / "report")
    before = (project / "warehouse/load/current").resolve().parent.name
    settings = (f"RUBRIC_PIPELINE_PROJECT={project}", f"DAGSTER_HOME={project / '.dagster'}")
    graph = ("--module-name", "rubric_pipeline.assets.definitions", "--select", "*", "--partition", before)
    yield (
        "dagster asset materialize",
        ("env", *settings, sys.executable, "-m", "dagster", "asset", "materialize", *graph),
    )
    (project / "rubric.yaml").write_text((project / "rubric.yaml").read_text().replace("weight: 1.5", "weight: 2"))
    yield "diff", (*COMMAND, "diff", "load", *at)
    cost(*COMMAND, "run", *at)
    yield "compare", (*COMMAND, "compare", before, "load", *at)


def main() -> None:
    imports = median([cost(*IMPORTS) for _ in range(5)])
    print(f"Seed {SEED}. Importing dagster, pandas, pandera and duckdb: {imports.seconds:.2f} s\n")
    print("| interface | 2,000 labels | as a share of those imports | a million labels |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        projects = [load(Path(folder) / str(size), size, seed=SEED) for size in (2000, 1_000_000)]
        for (name, small), (_, large) in zip(*map(interfaces, projects), strict=True):
            own, at_size = (median([cost(*command) for _ in range(3)]).seconds for command in (small, large))
            row(f"`{name}`", f"{own:.2f} s", f"{own / imports.seconds:.2f}", f"{at_size:.2f} s")


if __name__ == "__main__":
    main()
