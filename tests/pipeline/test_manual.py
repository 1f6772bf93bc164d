"""The manual's commands work as written, and what is committed is what the code makes."""

import getpass
import json
import re
import shlex
import subprocess
import sys

import pytest
from generated import data_dictionary, example_run
from projects import REPOSITORY, Folder, cli

from rubric_pipeline.simulation.example import example_files

BLOCK = re.compile(r"(?:[Ss]ave this as `(?P<file>[^`]+)`:\s*)?^```(?P<language>\w+)\n(?P<text>.*?)^```", re.S | re.M)
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/first-run.md", "docs/judges.md", "docs/edits.md", "docs/training.md"]
)
def test_a_page_works_from_an_empty_folder(page, tmp_path, monkeypatch):
    """The lines that install the project are left to CI, which runs them."""
    monkeypatch.chdir(tmp_path)
    for block in BLOCK.finditer((REPOSITORY / page).read_text()):
        if block["file"]:
            Folder(tmp_path).write(block["file"], block["text"])
        elif block["language"] == "python":
            subprocess.run([sys.executable, "-c", block["text"]], check=True)
        for line in re.split(r"\n| && ", block["text"].strip()) if block["language"] == "sh" else []:
            program, *arguments = shlex.split(line.replace("$(whoami)", getpass.getuser()), comments=True)
            if program == "rubric-pipeline":
                cli(*arguments)
            elif program not in ("make", "pip"):
                subprocess.run([program, *arguments], check=True)
    assert list(tmp_path.rglob("report.html"))


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_data_dictionary_and_the_example_are_up_to_date():
    made = {**example_files(), "docs/tables.md": data_dictionary()}
    assert [name for name, text in made.items() if (REPOSITORY / name).read_text() != text] == [], (
        "run `make generated`"
    )


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return example_run(tmp_path_factory.mktemp("example"))


@pytest.mark.parametrize("name", ["panel", "judge"])
def test_the_committed_report_has_todays_findings(example, name):
    def findings(folder):
        run_id = json.loads((folder / "summary.json").read_text())["run_id"]
        return re.sub(r"\d{4}-\d\d-\d\d[ T\d:.]*", "", (folder / "report.md").read_text().replace(run_id, ""))

    assert findings(REPOSITORY / "examples/report" / name) == findings(example.current(name)), "run `make generated`"


def test_the_example_names_what_was_planted(example):
    found = "SELECT DISTINCT grader_id, unnest(findings) AS finding FROM calibration"
    assert sorted(example.sql(f"FROM ({found}) WHERE finding != 'good'")) == [
        ("sim-generous", "generous"),
        ("sim-guesser", "noise"),
    ]
    assert example.sql("SELECT dimension, low, graders FROM anchor_pairs WHERE is_confused") == [
        ("resolution", 3, ["sim-blurred"])
    ]
    assert example.one("SELECT status FROM run") == "released"
    assert example.sql("SELECT slice FROM release_checks WHERE NOT passed", "judge") == [("refunds",)]
