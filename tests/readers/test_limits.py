"""Files that would fill the memory are refused, in a process whose memory and processor time are capped."""

import gzip
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.archives import ZipFile, zipfile

MIB = 1 << 20
HEADER = b"item_id,grader_id,dimension,score,note\n"
READ_UNDER_A_CAP = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from rubric_pipeline.config.source import Source
from rubric_pipeline.errors import InputError
from rubric_pipeline.readers.read import read_file
messages = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        read_file(path, path.name, Source(path=path.name), "labels", ["tone"])
    except InputError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""


def packed(start, unit, mebibytes):
    """Gzip files may be joined end to end, so gigabytes take no time to write."""
    return gzip.compress(start) + gzip.compress(unit * (MIB // len(unit))) * mebibytes


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_each_limit_gives_its_message(tmp_path, workbook):
    row, deep = b'{"item_id": "a", "grader_id": "g", "tone": 4', b"[" * MIB + b"]" * MIB
    files = {
        "line.csv.gz": (packed(HEADER, b"x", 100), "line 2: this row is longer than 32 MiB"),
        "header.csv.gz": (packed(b"", b"x", 100), "does not begin like a table"),
        "quote.csv.gz": (packed(HEADER + b'a,g,tone,4,"', b"x" * 99 + b"\n", 100), "line 2: this row is longer"),
        "line.jsonl.gz": (packed(row + b"}\n", b"x", 100), "line 2: this row is longer than 32 MiB"),
        "rows.csv.gz": (packed(HEADER, b"a,g,tone,4,\n", 4096), "expands to over 256 MiB"),
        "ragged.csv.gz": (packed(HEADER, b"x\n", 4096), "expands to over 256 MiB"),
        "spaces.json.gz": (packed(b"[{", b" ", 4096), "expands to over 256 MiB"),
        "deep.jsonl": (row + b"}\n" + row + b', "x": ' + deep + b"}\n", "line 2: the JSON is nested too deeply"),
        "deep.json": (b"[" + row + b', "x": ' + deep + b"}]", "nested too deeply"),
        "columns.csv": (HEADER.strip() + b",x" * 100_000, "over 20,000 columns"),
        "keys.jsonl": (b"".join(b'{"key%d": 1}\n' % number for number in range(100_000)), "columns"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    expected = {name: message for name, (_, message) in files.items()}

    workbook({"Sheet1": [["item", "tone"]]}, lambda book: book.active.cell(1_048_576, 16_384, "x"), "corner.xlsx")
    with ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as log, log.open("samples/1.json", "w") as member:
        for _ in range(300):
            member.write(b" " * MIB)
    same = pa.table({name: pa.repeat(pa.scalar(1, pa.int8()), 1 << 20) for name in ("item", "grader", "tone")})
    pq.write_table(pa.concat_tables([same] * 24), tmp_path / "rows.parquet")
    expected |= {"corner.xlsx": "1,048,576 rows", "log.eval": "expands to over", "rows.parquet": "expands to over"}

    done = subprocess.run([sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    messages = json.loads(done.stdout)
    assert {name: messages.get(name) for name, part in expected.items() if part not in messages.get(name, "")} == {}


def test_a_document_too_large_to_hold(refusal, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", MIB)
    assert "document of over 1 MiB" in refusal("[{" + " " * MIB + "}]", "labels.json")
