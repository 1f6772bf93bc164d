import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which is not part of this repository."""
    folder = os.environ.get("RUBRIC_PIPELINE_SHARED")
    if not folder:
        pytest.skip("set RUBRIC_PIPELINE_SHARED to the folder that holds data/ and exports/")
    return Path(folder).resolve()
