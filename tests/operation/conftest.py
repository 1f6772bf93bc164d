import pytest


@pytest.fixture(scope="module", autouse=True)
def _no_instance_from_outside():
    """Servers here are started for a whole module, before any fixture of a single test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RUBRIC_PIPELINE_PROJECT", "DAGSTER_HOME"):
            patch.delenv(name, raising=False)
        yield
