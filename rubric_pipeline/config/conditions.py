"""The conditions that a label is given under, as digests."""

from typing import Any

from rubric_pipeline.config.base import Strict
from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.digests import digest_of


class FrozenModel(Strict):
    """A model's entry, with the files that it names replaced by their hashes."""

    observed_model_snapshot: str
    observed_vendor: str
    observed_family: str
    prompt_hash: str
    tools_and_context_hash: str | None
    decoding_settings: dict[str, Any]

    @property
    def digest(self) -> str:
        return digest_of(self.model_dump())


class Conditions(Strict):
    """All that a configuration means to a grader. Weights, gates and thresholds are policy, and are not here."""

    key: str
    rubric_name: str | None
    rubric_version: str | None
    wording: dict[str, str]
    """For each dimension, the digest of its question, scale and anchors."""
    models: dict[str, FrozenModel]
    generator: FrozenModel | None

    def of_generator(self) -> str:
        return digest_of(["generator", self.generator and self.generator.digest])

    def of_person(self, dimension: str) -> str | None:
        """What a person's label, gold or a decision depends on. None if there was no such dimension."""
        wording = self.wording.get(dimension)
        return wording and digest_of(["person", wording, self.of_generator()])

    def of_model(self, entry: FrozenModel | None) -> str:
        """What a model's answer depends on."""
        return digest_of(["model", self.wording, entry and entry.digest, self.of_generator()])

    def of_score(self, entry: FrozenModel | None, dimension: str) -> str | None:
        """What a score depends on: that model's, or with no entry a person's."""
        return self.of_model(entry) if entry else self.of_person(dimension)

    def is_alike(self, other: "Conditions") -> bool:
        """Whether the two differ at most in policy."""
        return (self.wording, self.models, self.generator) == (other.wording, other.models, other.generator)


def wording_of(rubric: Rubric | None) -> dict[str, str]:
    dimensions = rubric.dimensions if rubric else []
    return {
        each.key: digest_of(each.model_dump(mode="json", include={"question", "scale", "anchors"}))
        for each in dimensions
    }
