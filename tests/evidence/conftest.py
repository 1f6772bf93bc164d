import numpy as np
import pandas as pd
import pytest

from rubric_pipeline.config.configuration import freeze
from rubric_pipeline.config.evaluator import Evaluator
from rubric_pipeline.config.project import Project
from rubric_pipeline.config.source import Source
from rubric_pipeline.evidence.measure import measure_evidence
from rubric_pipeline.labels.columns import Coded
from rubric_pipeline.labels.evidence_rows import EvidenceFiles
from rubric_pipeline.readers.read import read_file


@pytest.fixture
def measure(tmp_path):
    """Measures sources given as CSV text or frames. A list is the files of one glob.

    Rows with a `grader_id` are that model's, and the others the judge's. `stale` lists lines of the first file whose
    model has changed since, and `stale_generator` those whose generator has.
    """

    def run(*sources, development=(), slices=None, stale=(), stale_generator=(), evaluator=None, **held_out):
        settings = {"max_invalid_share": 1, "held_out": {"evidence": "e.csv", "evaluator": "judge", **held_out}}
        configuration = freeze(Project(tmp_path), "e", "e.yaml", Evaluator.model_validate(settings | (evaluator or {})))
        read = []
        for index, source in enumerate(sources):
            for content in source if isinstance(source, list) else [source]:
                path = tmp_path / f"{len(read)}.csv"
                text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
                path.write_text("".join(line.lstrip(" ") + "\n" for line in text.strip().splitlines()))
                read.append(
                    (path.name, index, read_file(path, path.name, Source(path=path.name), "evidence", []).table)
                )
        names, indexes, tables = ([each[at] for each in read] for at in range(3))
        named = Coded.of(tables, "grader_id").texts().fill_null("judge")
        line = np.array([line * (not at) for at, table in enumerate(tables) for line in table["line"].to_pylist()])
        is_present_generator = ~np.isin(line, stale_generator)
        is_present_model = is_present_generator & ~np.isin(line, stale)
        item, judge = Coded.of(tables, "item_id"), Coded.among(np.arange(len(named)), named)
        files = EvidenceFiles(names, indexes, tables, item, judge, is_present_generator, is_present_model)
        development, slices = pd.Index(development, dtype="str"), pd.Series(slices or {}, dtype="str")
        return measure_evidence(configuration, files, configuration.evaluator.held_out, development, slices)

    return run
