import numpy as np
import pandas as pd
import pytest
import yaml

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings

FIVE_POINTS = (1, 2, 3, 4, 5)


def _labels(rubric, rows, gold):
    item, items = pd.factorize(rows["item_id"], sort=True)
    grader, graders = pd.factorize(rows["grader_id"], sort=True)
    order = np.lexsort((grader, item))
    ratings, truth = {}, {}
    for dimension in rubric.dimensions:
        own = order[(rows["dimension"] == dimension.key).to_numpy()[order]]
        score = rows["score"].to_numpy(float)[own]
        values = np.union1d(dimension.points, score)
        ratings[dimension.key] = Ratings(
            item[own].astype(np.int32),
            grader[own].astype(np.min_scalar_type(-len(graders))),
            np.searchsorted(values, score).astype(np.min_scalar_type(-len(values))),
            values,
            len(items),
            len(graders),
            dimension.metric,
            dimension.is_continuous,
        )
        known = gold[gold["dimension"] == dimension.key].set_index("item_id")["score"]
        truth[dimension.key] = known.reindex(items).to_numpy(float)
    return Labels(rubric, items, graders, ratings, truth)


@pytest.fixture(scope="session")
def panel():
    """Labels from each grader's scores in item order, with None for a skip and a column for each dimension."""

    def build(scores, gold=(), scale=FIVE_POINTS, metric=None, dimensions=("d",)):
        def long(given):
            given = np.array(given, dtype=float).reshape(len(given), -1 if len(given) else 1)
            item, column = np.nonzero(~np.isnan(given))
            return pd.DataFrame(
                {"item_id": item, "dimension": np.array(dimensions)[column], "score": given[item, column]}
            )

        spec = {"question": "?", "scale": scale if isinstance(scale, dict) else list(scale), "anchors": {}}
        spec |= {"metric": metric} if metric else {}
        rubric = Rubric(name="r", overall_scale=[1, 2], dimensions=[{"key": key, **spec} for key in dimensions])
        rows = pd.concat([long(given).assign(grader_id=name) for name, given in scores.items()])
        return _labels(rubric, rows, long(gold))

    return build


@pytest.fixture(scope="session")
def real(shared):
    """Labels from one of the public sets of ratings."""

    def read(path):
        return pd.read_json(path, lines=True) if path.suffix == ".jsonl" else pd.read_csv(path)

    def build(name, labels="labels.csv", gold=None):
        folder = shared / "data" / name
        rubric = Rubric.model_validate(yaml.safe_load((folder / "rubric.yaml").read_text()))
        rows = read(folder / labels)
        return _labels(rubric, rows, read(folder / gold) if gold else rows.iloc[:0])

    return build
