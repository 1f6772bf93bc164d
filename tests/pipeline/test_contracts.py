"""A table that breaks its contract is never made, and so never published."""

import pytest
from pandera.errors import SchemaError

from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.labels import EXCLUSIONS
from rubric_pipeline.tables.scores import CONSENSUS

SCORE = {"item_id": "i", "dimension": "truth", "score": 3.0, "basis": "graders"}
EXCLUSION = {"input": "labels", "reason": "blank", "is_invalid": False, "n": 1, "file": "a.csv", "line": 2}


@pytest.mark.parametrize(
    ("schema", "row", "fault"),
    [
        (CONSENSUS, SCORE, {"score": float("inf")}),
        (CONSENSUS, SCORE, {"score": None}),
        (CONSENSUS, SCORE, {"item_id": None}),
        (CONSENSUS, SCORE, {"basis": "luck"}),
        (EXCLUSIONS, EXCLUSION, {"n": -1}),
    ],
)
def test_a_bad_row_is_refused(schema, row, fault):
    assert len(frame(schema, [row])) == 1
    with pytest.raises(SchemaError, match=next(iter(fault))):
        frame(schema, [row, row | fault])
