"""The frozen configuration, so that a published file explains itself."""

from typing import get_args

from rubric_pipeline.ratings import Metric
from rubric_pipeline.tables.declare import count, figure, flag, table, text, word

DIMENSIONS = table(
    "dimensions",
    "dimension of the rubric",
    dimension=text("Its key."),
    position=count("Its place in the rubric, from 1."),
    question=text("What graders are asked."),
    metric=word("How distances between its scores are measured.", get_args(Metric)),
    is_continuous=flag("Whether any number in its range is a score."),
    scale_min=figure("Its lowest score.", null=False),
    scale_max=figure("Its highest score.", null=False),
    weight=figure("Its weight in the overall score.", null=False),
    is_gated=flag("Whether a gate is on it."),
)

ANCHORS = table(
    "anchors",
    "anchor text",
    dimension=text("The dimension's key."),
    score=figure("The scale point.", null=False),
    text=text("What earns that score, in the rubric's words."),
)

GATES = table(
    "gates",
    "gate",
    dimension=text("The dimension that it is on."),
    at_or_below=figure("A score at or below this trips it.", null=False),
    caps_overall_at=figure("The highest overall score of an item that it applies to.", null=False),
    note=text("The rubric's note."),
)

MODELS = table(
    "models",
    "model judge, and the generator",
    role=word("What the model did.", ("judge", "generator")),
    grader_id=text("The judge's id. Null for the generator.", null=True),
    observed_model_snapshot=text("The snapshot as the API's reply gave it, or `unknown`."),
    observed_vendor=text("Its vendor, or `unknown`."),
    observed_family=text("Its family, or `unknown`."),
    prompt_hash=text("The SHA-256 of its prompt, or `unknown`."),
    tools_and_context_hash=text("The SHA-256 of its tools and context.", null=True),
    decoding_settings=text("Its decoding settings, as JSON."),
    digest=text("The digest of all of these."),
    shares_with_generator=text("`family` or `vendor`, where a judge has the generator's.", null=True),
)
