import json
import re
from html.parser import HTMLParser
from itertools import chain

import pytest
from markdown_it import MarkdownIt
from projects import Folder, cli, dimension, gate, graded, query, true_scores


class _Page(HTMLParser):
    """What a reader sees of some HTML, pictures and styles aside, and which elements it has."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self._parts, self._hidden = set(), [], [], 0
        self.feed(html)
        self.lines = "".join(self._parts).splitlines()
        self.text = re.sub(r"\s+", " ", "".join(self._parts))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if tag == "a" and name == "href"]
        self._hidden += tag in ("svg", "style", "title")
        self._parts.append(" " if tag == "br" else "")

    def handle_endtag(self, tag):
        self._hidden -= tag in ("svg", "style", "title")
        self._parts.append("" if tag in ("code", "strong", "small", "a") else "\n")

    def handle_data(self, data):
        self._parts.append("" if self._hidden else data)


class Report:
    """A published run's files. The Markdown is read through a CommonMark parser that passes raw HTML."""

    def __init__(self, folder):
        self.folder = folder
        self.summary = json.loads(self.read("summary.json"), parse_constant=pytest.fail)
        self.html = _Page(self.read("report.html"))
        self.markdown = _Page(
            MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(self.read("report.md"))
        )

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def sql(self, sql):
        return query(self.folder, sql)

    def says(self, text):
        """Whether both forms of the report say it. They must not differ."""
        assert (text in self.html.text) == (text in self.markdown.text), text
        return text in self.html.text


@pytest.fixture(scope="session")
def report_in():
    return Report


@pytest.fixture
def run(project):
    def ran():
        project.run()
        return Report(project.current())

    return ran


@pytest.fixture
def report_on(tmp_path):
    """Reports on the rubric, labels and any gold in a folder. It is quicker than a project's run."""

    def reported(folder):
        files = [(f"--{path.stem}", path) for path in folder.rglob("*.*") if path.stem in ("rubric", "labels", "gold")]
        cli("report", *chain(*files), "--outdir", tmp_path / "report")
        return Report(tmp_path / "report")

    return reported


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    project = Folder(tmp_path_factory.mktemp("example") / "project")
    cli("init", project.root)
    project.run()
    return project


@pytest.fixture(scope="session")
def markup():
    """Text that means something to HTML, Markdown, Jinja, mathtext, a spreadsheet or a terminal."""
    return {
        "dimension": "<i>$x^{2$|_a_",
        "grader": "=<b>bo</b>`{{7*7}}`\x1b[31m\ufdd0",
        "anchor": "<script>alert(1)</script> a|b **c** [d](http://e.invalid) {% raw %} &amp; ~~f~~ \\* # 漢字",
        "note": "<img src=x onerror=alert(1)> ![a](b)",
        "text": "=SUM(A1:A9)\n\n# heading\n- entry\n1. first\n```\n===\n" + "long" * 60,
        "ids": ["=1+1", "007", "7", "1.10", "-3", "@home", 'a,"b";c', "é/%20 漢"],
    }


@pytest.fixture(scope="session")
def marked_up(tmp_path_factory, markup):
    """A project with markup everywhere. One grader guesses, and the panel splits on each item of `ids`."""
    project, key = Folder(tmp_path_factory.mktemp("markup") / "project"), markup["dimension"]
    scale = dimension(key)
    scale["anchors"][3] = markup["anchor"]
    project.rubric(scale, "style", gates=[gate(key)])
    truth = true_scores(80, dimensions=(key, "style"))
    guesses = [(item, markup["grader"], each, 1 + place * 7 % 5) for place, (item, each, _) in enumerate(truth)]
    rows = [(*row, "") for row in graded(truth, slips=0) + guesses]
    for item in markup["ids"]:
        rows += [(item, "a", key, 1, markup["note"]), (item, "b", key, 5, "")]
        rows += [(item, "a", "style", 5, ""), (item, "b", "style", 5, "")]
    project.labels([*rows, ("i00000", "d", key, "<u>9</u>", "")], "note")
    project.gold(truth)
    project.table("items.csv", [(item, markup["text"]) for item in markup["ids"]], ("item_id", "text"))
    project.evaluator(gold="gold.csv", items="items.csv")
    project.run()
    return project
