"""An evaluator frozen as it stands now, under its key."""

import hashlib
from dataclasses import dataclass

from rubric_pipeline.config.conditions import Conditions, FrozenModel, wording_of
from rubric_pipeline.config.evaluator import UNKNOWN, Evaluator, Model, load_evaluator
from rubric_pipeline.config.project import Project
from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.config.rubric_file import load_rubric
from rubric_pipeline.digests import digest_of
from rubric_pipeline.errors import refusal

KEY_DIGITS = 12


@dataclass(frozen=True)
class Configuration:
    project: Project
    name: str
    file: str
    """The evaluator's file, as messages name it."""
    evaluator: Evaluator
    rubric: Rubric | None
    """None for an evaluator that has held-out evidence alone."""
    rubric_hash: str | None
    acceptance_threshold: float | None
    conditions: Conditions

    @property
    def key(self) -> str:
        return self.conditions.key


def load_configuration(project: Project, name: str) -> Configuration:
    """The present configuration of the evaluator called `name`."""
    path = project.evaluator_file(name)
    return freeze(project, name, project.shown(path), load_evaluator(path, project.shown(path)))


def freeze(project: Project, name: str, file: str, evaluator: Evaluator) -> Configuration:
    """Reads the rubric and the prompts that `evaluator` names, and gives the whole its key."""
    rubric = rubric_hash = None
    threshold = evaluator.acceptance_threshold
    if evaluator.rubric:
        path = project.path(evaluator.rubric)
        rubric = load_rubric(path, project.shown(path))
        rubric_hash, threshold = _hash_of_rubric(rubric), _threshold(rubric, threshold, file)
    models = {grader: _frozen(project, model) for grader, model in evaluator.models.items()}
    generator = _frozen(project, evaluator.generator) if evaluator.generator else None
    entries = {grader: model.digest for grader, model in models.items()}
    digest = digest_of([rubric_hash, entries, threshold, generator and generator.digest])
    conditions = Conditions(
        key=f"{name}-{digest[:KEY_DIGITS]}",
        rubric_name=rubric.name if rubric else None,
        rubric_version=rubric.version if rubric else None,
        wording=wording_of(rubric),
        models=models,
        generator=generator,
    )
    return Configuration(project, name, file, evaluator, rubric, rubric_hash, threshold, conditions)


def _hash_of_rubric(rubric: Rubric) -> str:
    parsed = rubric.model_dump(mode="json")
    return digest_of(parsed | {name: sorted(map(digest_of, parsed[name])) for name in ("dimensions", "gates")})


def _threshold(rubric: Rubric, given: float | None, file: str) -> float:
    scale = rubric.overall_scale
    if given is None:
        return float(scale[len(scale) // 2])
    if not scale[0] <= given <= scale[-1]:
        message = f"`acceptance_threshold` is {given:g}, which is off the overall scale."
        raise refusal(file, message, f"Use a score from {scale[0]} to {scale[-1]}.")
    return given


def _frozen(project: Project, model: Model) -> FrozenModel:
    hashes = {
        "prompt_hash": _hash_of_text(project, model.prompt) or model.prompt_hash or UNKNOWN,
        "tools_and_context_hash": _hash_of_text(project, model.tools_and_context) or model.tools_and_context_hash,
    }
    return FrozenModel(**model.model_dump(exclude={"prompt", "tools_and_context"}) | hashes)


def _hash_of_text(project: Project, written: str | None) -> str | None:
    if written is None:
        return None
    try:
        # Git may check a file out with Windows line ends, and the key must not depend on the machine.
        return hashlib.sha256(project.path(written).read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError as error:
        remedy = "Give the path of the file, or its hash as `prompt_hash` or `tools_and_context_hash`."
        raise refusal(written[:200], f"the file cannot be read ({error.strerror}).", remedy) from None
