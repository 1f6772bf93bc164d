"""The evaluator file: who grades, under which rubric, and where the labels are."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rubric_pipeline.config.base import Strict, suggestion
from rubric_pipeline.config.source import Source
from rubric_pipeline.config.yaml_file import Fault, load_yaml

UNKNOWN = "unknown"


def _in_utc(given: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(str(given))
    except ValueError:
        raise ValueError("a date is written 2026-03-01, or 2026-03-01T09:30+01:00") from None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _typed(setting: Any) -> Any:
    """So that `0`, `0.0` and `"0"` are one temperature."""
    if isinstance(setting, dict):
        return {name: _typed(value) for name, value in setting.items()}
    if isinstance(setting, list):
        return [_typed(value) for value in setting]
    if not isinstance(setting, str):
        return setting
    if setting.lower() in ("true", "false"):
        return setting.lower() == "true"
    try:
        return int(setting) if setting.isdigit() else int(n) if (n := float(setting)) == int(n) else n
    except (ValueError, OverflowError):
        return setting


Moment = Annotated[datetime, BeforeValidator(_in_utc)]
Share = Annotated[float, Field(ge=0, le=1)]
Coefficient = Annotated[float, Field(ge=-1, le=1)]
Sources = Annotated[list[Source], BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)]


class Model(Strict):
    """A model judge, or the generator, as it was observed. Nothing is inferred from an alias."""

    observed_model_snapshot: str = UNKNOWN
    observed_vendor: str = UNKNOWN
    observed_family: str = UNKNOWN
    prompt: str | None = None
    prompt_hash: str | None = None
    tools_and_context: str | None = None
    tools_and_context_hash: str | None = None
    decoding_settings: Annotated[dict[str, Any], AfterValidator(_typed)] = {}

    @model_validator(mode="after")
    def _file_or_hash(self) -> "Model":
        if (self.prompt and self.prompt_hash) or (self.tools_and_context and self.tools_and_context_hash):
            raise ValueError("give a file or its hash, not both")
        return self


class GraderRule(Strict):
    """Leaves a grader out, or merges them with another."""

    exclude: bool = False
    exclude_from: Moment | None = None
    same_as: str | None = None


class HeldOut(Strict):
    """Ground truth that the evaluator was never tuned on."""

    evidence: Sources = []
    development: Sources = []
    evaluator: str | None = None
    oracle: str | None = None
    oracle_is_executable: bool = False
    equivalence: Literal["exact", "casefold", "numeric"] = "exact"
    abstentions: Literal["exclude", "count_as_wrong"] = "exclude"


class Rules(Strict):
    """What a run must show before its scores are released."""

    min_items: Annotated[int, Field(ge=1)] = 30
    min_kappa: Coefficient = 0.6
    max_false_acceptance: Share = 0.20
    max_false_rejection: Share = 0.20
    max_missing_share: Share = 0.10
    max_unchecked_share: Share = 0.20
    slices: list[str] = []
    min_alpha: Coefficient | None = None
    min_evaluator_accuracy: Share | None = None
    max_error_given_generator_error: Share | None = None


def is_floor(rule: str) -> bool:
    """Whether a rule's figure must stay above its limit. All others must stay below."""
    return rule.startswith("min_")


class Evaluator(Strict):
    """A panel of people, one model judge, or a mix."""

    rubric: str | None = None
    labels: Sources = []
    gold: Sources = []
    gold_sampling: Literal["random", "by_class", "unknown"] = "unknown"
    gold_expertise: Literal["expert", "skilled", "crowd"] = "expert"
    items: Sources = []
    decisions: Sources = []
    acceptance_threshold: float | None = None
    max_invalid_share: Share = 0.05
    min_graders: Annotated[int, Field(ge=1)] = 1
    repeats: Literal["last"] | None = None
    conditions_changed_at: Moment | None = None
    graders: dict[str, GraderRule] = {}
    models: dict[str, Model] = {}
    generator: Model | None = None
    held_out: HeldOut = Field(default_factory=HeldOut)
    release: Rules = Field(default_factory=Rules)

    @property
    def judge(self) -> str | None:
        """The model that the held-out evidence is about."""
        return self.held_out.evaluator or (next(iter(self.models)) if len(self.models) == 1 else None)


def load_evaluator(path: Path, shown: str) -> Evaluator:
    """The evaluator at `path`, or an error that lists every problem with its line."""
    return load_yaml(path, shown, Evaluator, _faults)


def _faults(evaluator: dict[str, Any]) -> Iterator[Fault]:
    held_out, models = _mapping(evaluator, "held_out"), _mapping(evaluator, "models")
    if not evaluator.get("labels") and not held_out.get("evidence"):
        yield ("labels",), "there is nothing to measure.", "Give `rubric` and `labels`, or `held_out.evidence`."
    if not evaluator.get("rubric") and (name := next(filter(evaluator.get, ("labels", "gold", "decisions")), None)):
        yield (name,), f"`{name}` needs a rubric.", "Add `rubric`, with the path of its file."
    judge = held_out.get("evaluator")
    if isinstance(judge, str) and models and judge not in models:
        yield ("held_out", "evaluator"), f"`{judge}` is not in `models`.", suggestion(judge, models)
    if not judge and len(models) > 1 and held_out.get("evidence"):
        yield ("held_out",), "the evidence could be about any of the models.", "Name one as `held_out.evaluator`."
    graders = _mapping(evaluator, "graders")
    for grader in graders:
        if not isinstance(other := _mapping(graders, grader).get("same_as"), str):
            continue
        place = ("graders", grader, "same_as")
        if _mapping(graders, other).get("same_as"):
            yield place, f"`{other}` is itself merged into another grader.", "Name the grader who stays."
        elif models.get(grader) != models.get(other):
            yield (
                place,
                f"`{grader}` and `{other}` are not the same model.",
                "Remove `same_as`: models are never pooled.",
            )


def _mapping(parent: dict[str, Any], name: str) -> dict[str, Any]:
    return given if isinstance(given := parent.get(name), dict) else {}
