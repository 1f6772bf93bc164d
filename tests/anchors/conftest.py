from dataclasses import replace

import pytest
from graders.conftest import panel as numbered_panel  # noqa: F401
from graders.conftest import real  # noqa: F401


@pytest.fixture(scope="session")
def panel(numbered_panel):  # noqa: F811
    """Labels from each grader's scores in item order. An item's id is its position, as text."""

    def build(*arguments, **options):
        labels = numbered_panel(*arguments, **options)
        return replace(labels, items=labels.items.astype(str))

    return build
