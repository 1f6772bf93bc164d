"""The pages in a real browser, with no network."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{each}" for each in QUIET)]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file. Any message on the console, dialog or request for something that is not a page fails the test."""
    context, faults = browser.new_context(offline=True), []

    def opened(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.mark.parametrize("width", [390, 1280])
def test_reports_fit_the_screen_and_open_with_what_to_do(visit, example, marked_up, width):
    for folder in (example.current("panel"), example.current("judge"), marked_up.current()):
        page = visit(folder / "report.html", width)
        first = page.locator("#actions h3").first.bounding_box()
        assert first["y"] + first["height"] < 800
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        sizes = page.evaluate("[...document.querySelectorAll('figure svg')].map(each => each.getBBox().height)")
        assert len(sizes) >= 4
        assert min(sizes) > 50
        assert page.evaluate(
            "[...document.querySelectorAll('a[href^=\"#\"]')].every(a => document.querySelector(a.hash))"
        )


def test_printing_shows_what_is_folded(visit, example):
    page = visit(example.current() / "report.html")
    is_shown = "document.querySelector('details table').checkVisibility()"
    assert not page.evaluate(is_shown)
    page.emulate_media(media="print")
    assert page.evaluate(is_shown)


def test_the_index_leads_to_each_report(visit, example):
    for name, status in (("judge", "Held"), ("panel", "Released")):
        page = visit(example.root / "warehouse/index.html", 390)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        entry = page.locator("article", has_text=example.key(name))
        assert status in entry.inner_text()
        entry.get_by_role("link").click()
        assert page.locator("#status h2").inner_text() == status


def test_ids_within_a_page_are_unique(example):
    ids = re.findall(r' id="([^"]+)"', (example.current() / "report.html").read_text())
    assert len(ids) == len(set(ids)) > 5


def test_a_charts_marks_lie_where_its_axis_says(visit, example):
    chart = visit(example.current() / "report.html").locator("figure", has_text="Alpha by dimension")

    def middle(element):
        box = element.bounding_box()
        return box["x"] + box["width"] / 2

    zero, one = (middle(chart.locator("svg").get_by_text(tick, exact=True)) for tick in "01")
    drawn = [(middle(mark) - zero) / (one - zero) for mark in chart.locator("circle").all()]
    assert drawn == pytest.approx([alpha for (alpha,) in example.sql("SELECT alpha FROM agreement")], abs=0.005)
