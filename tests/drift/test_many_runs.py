import sys
from collections import Counter
from pathlib import Path

from rubric_pipeline.warehouse import database

_LISTENERS = []
# An audit hook cannot be removed, so there is one, and it is idle outside the test.
sys.addaudithook(lambda event, arguments: event == "open" and [listen(*arguments) for listen in _LISTENERS])


def test_run_and_status_read_no_more_after_many_runs(nights, project, monkeypatch):
    opened, attach = Counter(), database._attached

    def listen(path, mode, _flags):
        if isinstance(path, str) and "r" in (mode or "") and Path(path).is_relative_to(project.root):
            parts = Path(path).relative_to(project.root).parts
            if parts[0] in ("records", "warehouse"):
                opened["/".join(parts[:2])] += 1

    def a_night():
        nights.add(5, has_gold=False)
        opened.clear()
        _LISTENERS.append(listen)
        try:
            project.run()
            project.run()
            project.cli("status")
        finally:
            _LISTENERS.clear()
        return dict(opened)

    monkeypatch.setattr(database, "_attached", lambda *given: opened.update(["databases"]) or attach(*given))
    nights.run(150)
    after_one = a_night()
    assert after_one["databases"] == 2, "the previous run, and the new one"
    assert after_one["records/runs"] > 0
    assert [a_night() for _ in range(4)][-1] == after_one
