"""The one earlier run that a run is compared with. It carries forward what is needed of all before it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rubric_pipeline.arrays import Flags
from rubric_pipeline.config.conditions import Conditions
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.records.entries import RunRecord, run_id_at
from rubric_pipeline.records.history import History
from rubric_pipeline.warehouse.layout import published, run_folder, runs_of


@dataclass(frozen=True)
class Previous:
    record: RunRecord
    folder: Path | None
    """The key's latest run in the warehouse, which a clone lacks, or has only an older one of."""
    dimensions: list[str]
    """Those on which people's labels from that run still count."""
    models: list[str]
    """The models whose labels from that run still count."""
    is_alike: bool
    """Whether all its labels do."""

    def still_counts(self, labels: Labels) -> Flags:
        """For each dimension and grader, whether a label in that run was given under the present conditions."""
        of_people = np.isin(labels.rubric.keys, self.dimensions)[:, None]
        return np.where(labels.graders.isin(labels.models), labels.graders.isin(self.models), of_people)


def previous_run(history: History) -> Previous | None:
    """The evaluator's last run all of whose labels still count; failing that its last run, if any of them do."""
    keys = list(dict.fromkeys(change.key for change in reversed(history.changes)))
    runs = (continuing(history, record) for key in keys if (record := history.records.last_run(key)))
    # A run made between a rewording and its carry-over set labels aside, and so forgot when they came.
    stated = [(run_id_at(each.at), each) for each in history.carry_overs() if each.from_key in keys]
    last = None
    for run in runs:
        last = last or run
        is_stale = any(run.record.key == each.to_key and run.record.run_id < at for at, each in stated)
        if run.is_alike and not is_stale:
            return run
    return last if last and (last.dimensions or last.models) else None


def continuing(history: History, record: RunRecord) -> Previous:
    """A run on record, with how much of it holds under the present conditions."""
    old, new = history.conditions(record.key), history.present
    dimensions = [key for key in new.wording if old.of_person(key) in history.carried_to(new.of_person(key))]
    models = [name for name in new.models if _of_model(old, name) in history.carried_to(_of_model(new, name))]
    folder = run_folder(history.configuration.project, record.key, record.run_id)
    found = published(folder) or max(runs_of(folder.parent), default=None)
    is_alike = (len(dimensions), len(models)) == (len(new.wording), len(new.models))
    return Previous(record, found, dimensions, models, is_alike)


def _of_model(conditions: Conditions, name: str) -> str:
    return conditions.of_model(conditions.models.get(name))
