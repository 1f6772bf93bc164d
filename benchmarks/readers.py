"""Time each reader at a usual size and at ten times that. Time and memory should grow no faster than the file.

Usage: python benchmarks/readers.py [--only CASE ...] [--times N]

Each reading runs in a process of its own. The times leave out imports; memory is the process's peak.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

DIMENSIONS = ["instruction_following", "truthfulness", "presentation", "overall_quality"]
GRADERS_AN_ITEM = 5
LABEL_STUDIO_RESULTS = [{"from_name": key, "type": "rating", "value": {"rating": 3}} for key in DIMENSIONS]
REPLY = json.dumps({"reasoning": "Simulated reasoning. " * 20} | dict.fromkeys(DIMENSIONS, 3))


def long_query(labels, score="1 + hash(i) % 5", more=""):
    per_item = GRADERS_AN_ITEM * len(DIMENSIONS)
    return f"""SELECT printf('item-%08d', i // {per_item}) AS item_id, printf('grader-%04d', i // 4 % 23) AS grader_id,
        {DIMENSIONS}[i % 4 + 1] AS dimension, {score} AS score {more} FROM range({labels}) AS numbers(i)"""


def wide_query(labels):
    scores = ", ".join(f"1 + hash(i, '{key}') % 5 AS {key}" for key in DIMENSIONS)
    return (
        f"SELECT printf('item-%08d', i // 5) AS item, 'g' || i % 23 AS rater, {scores} FROM range({labels // 4}) n(i)"
    )


def copied(name, query=long_query, options="FORMAT csv", files=None):
    def write(folder, labels):
        import duckdb

        if files is None:
            duckdb.sql(f"COPY ({query(labels)}) TO '{folder / name}' ({options})")
            return
        duckdb.sql(f"COPY ({query(labels // files(labels))}) TO '{folder / name}' ({options})")
        for number in range(1, files(labels)):
            os.link(folder / name, folder / f"{number}-{name}")

    return write


def workbook(folder, labels):
    import duckdb
    import openpyxl

    book, rows = openpyxl.Workbook(write_only=True), duckdb.sql(wide_query(labels))
    sheet = book.create_sheet()
    for row in (rows.columns, *rows.fetchall()):
        sheet.append(row)
    book.save(folder / "labels.xlsx")


def export(name, record):
    """A tool's export, with the four dimensions in each record."""

    def write(folder, labels):
        records = (json.dumps(record(f"item-{number}")) for number in range(labels // len(DIMENSIONS)))
        if name.endswith(".eval"):
            with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
                for number, sample in enumerate(records):
                    archive.writestr(f"samples/{number}_epoch_1.json", sample)
        else:
            (folder / name).write_text("\n".join(records) if name.endswith("l") else "[" + ",\n".join(records) + "]")

    return write


def label_studio(item):
    return {"data": {"id": item}, "annotations": [{"completed_by": 1, "result": LABEL_STUDIO_RESULTS}]}


def inspect(item):
    return {"id": item, "epoch": 1, "scores": {"judge": {"value": dict.fromkeys(DIMENSIONS, 3), "explanation": REPLY}}}


def promptfoo(item):
    results = [{"score": 0.5, "assertion": {"type": "llm-rubric", "metric": key}} for key in DIMENSIONS]
    return {"testIdx": 0, "promptIdx": 0, "vars": {"item_id": item}, "gradingResult": {"componentResults": results}}


def openai(item):
    body = {"model": "judge", "choices": [{"finish_reason": "stop", "message": {"content": REPLY}}]}
    return {"custom_id": item, "error": None, "response": {"status_code": 200, "body": body}}


def anthropic(item):
    message = {"model": "judge", "stop_reason": "end_turn", "content": [{"type": "text", "text": REPLY}]}
    return {"custom_id": item, "result": {"type": "succeeded", "message": message}}


def all_distinct(labels):
    return long_query(labels, "hash(i) % 1000000007 / 1e7", ", TIMESTAMP '2026-01-01' + to_seconds(i) AS time")


CASES = {
    "csv": (1_000_000, copied("labels.csv")),
    "csv-quoted": (1_000_000, copied("labels.csv", options="FORMAT csv, FORCE_QUOTE *")),
    "csv-gzip": (1_000_000, copied("labels.csv.gz")),
    "csv-wide": (1_000_000, copied("labels.csv", wide_query)),
    "csv-distinct": (1_000_000, copied("labels.csv", all_distinct)),
    "csv-files": (100_000, copied("labels.csv", files=lambda labels: labels // 1000)),
    "jsonl": (1_000_000, copied("labels.jsonl", options="FORMAT json")),
    "parquet": (1_000_000, copied("labels.parquet", options="FORMAT parquet")),
    "json": (100_000, copied("labels.json", options="FORMAT json, ARRAY true")),
    "xlsx": (100_000, workbook),
    "label-studio": (20_000, export("tasks.json", label_studio)),
    "inspect": (20_000, export("log.eval", inspect)),
    "promptfoo": (20_000, export("results.json", promptfoo)),
    "openai-batch": (20_000, export("results.jsonl", openai)),
    "anthropic-batch": (20_000, export("results.jsonl", anthropic)),
}


def measure(folder):
    import pandas  # noqa: F401  (Arrow would import it in the middle of the timing)

    from rubric_pipeline.config.source import Source
    from rubric_pipeline.readers.read import read_file

    source, paths = Source(path=str(folder)), list(folder.iterdir())
    wall, cpu = time.perf_counter(), time.process_time()
    tables = [read_file(path, path.name, source, "labels", DIMENSIONS).table for path in paths]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    scored = sum(len(table) - table["score"].null_count for table in tables)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    size = sum(path.stat().st_size for path in paths)
    print(f"{scored:,} | {size / 1e6:,.0f} | {wall:.2f} | {cpu:.2f} | {peak / 1e6:,.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--times", nargs="+", type=int, default=[1, 10], help="multiples of the usual size")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    match arguments.step:
        case [folder]:
            return measure(Path(folder))
        case [folder, case, labels]:
            return CASES[case][1](Path(folder), int(labels))
    print("| case | labels | file, MB | wall, s | CPU, s | peak, MB |\n| --- | ---: | ---: | ---: | ---: | ---: |")
    for case in arguments.only:
        for multiple in arguments.times:
            with tempfile.TemporaryDirectory() as folder:
                step = [sys.executable, __file__, "--step", folder]
                subprocess.run([*step, case, str(CASES[case][0] * multiple)], check=True)
                print(f"| {case} | ", end="", flush=True)
                subprocess.run(step, check=True)
    return None


if __name__ == "__main__":
    main()
