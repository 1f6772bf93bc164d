"""The committed files that are made from the code. `make generated` runs this to write them again."""

import shutil
import tempfile
from pathlib import Path

from projects import REPOSITORY, Folder, cli

from rubric_pipeline.simulation.example import example_files
from rubric_pipeline.tables.catalogue import SCHEMAS, columns_of

REPORT_FILES = ("report.html", "report.md", "summary.json", "evidence.yaml")
INTRODUCTION = """\
# The tables

Each run's `results.duckdb` has every table below, even when it is empty. Each has `config_key`, the key of the
configuration that it was computed under. An undefined figure is null, with the reason beside it. In a large run, some
tables are views over the schema `stored`, which is not part of the interface.

`make generated` writes this page from the declarations in `rubric_pipeline/tables/`.

## gated_scores

The rows of `item_scores` that are accepted or rejected and are not held out, with `run_id` added. On a held run,
every query of it raises an error that gives the reasons.
"""


def data_dictionary():
    sections = [INTRODUCTION]
    for name, schema in SCHEMAS.items():
        rows = "".join(f"| `{column}` | {sql} | {about} |\n" for column, sql, about in columns_of(name)[1:])
        sections.append(
            f"## {name}\n\n{schema.description}\n\n| column | type | meaning |\n| --- | --- | --- |\n{rows}"
        )
    return "\n".join(sections)


def example_run(folder):
    cli("init", folder)
    project = Folder(folder)
    project.run()
    return project


def main():
    repository = Folder(REPOSITORY)
    for name, text in {**example_files(), "docs/tables.md": data_dictionary()}.items():
        repository.write(name, text)
    with tempfile.TemporaryDirectory() as folder:
        example = example_run(Path(folder))
        for evaluator in ("panel", "judge"):
            for name in REPORT_FILES:
                shutil.copyfile(
                    example.current(evaluator) / name, repository.write(f"examples/report/{evaluator}/{name}", "")
                )


if __name__ == "__main__":
    main()
