import numpy as np
import pandas as pd
import pytest

from rubric_pipeline.config.configuration import freeze
from rubric_pipeline.config.evaluator import Evaluator
from rubric_pipeline.config.project import Project
from rubric_pipeline.config.source import Source
from rubric_pipeline.evidence.measure import measure_evidence
from rubric_pipeline.labels.evidence_file import EvidenceFile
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
        files = []
        for index, source in enumerate(sources):
            for content in source if isinstance(source, list) else [source]:
                path = tmp_path / f"{len(files)}.csv"
                text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
                path.write_text("".join(line.lstrip(" ") + "\n" for line in text.strip().splitlines()))
                table = read_file(path, path.name, Source(path=path.name), "evidence", []).table
                named = table["grader_id"].to_pylist() if "grader_id" in table.column_names else [None] * len(table)
                line = table["line"].to_numpy() * (not files)
                is_present_generator = ~np.isin(line, stale_generator)
                judge = pd.Categorical([name or "judge" for name in named])
                is_present_model = is_present_generator & ~np.isin(line, stale)
                files.append(EvidenceFile(path.name, index, table, judge, is_present_generator, is_present_model))
        development, slices = pd.Index(development, dtype="str"), pd.Series(slices or {}, dtype="str")
        return measure_evidence(configuration, files, configuration.evaluator.held_out, development, slices)

    return run
