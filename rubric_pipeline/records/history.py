"""One evaluator's past: the keys that it has run under, and when each came into force."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from rubric_pipeline.config.conditions import Conditions
from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.config.project import name_in
from rubric_pipeline.errors import refusal
from rubric_pipeline.records.entries import CarryOver, KeyChange, RunRecord, now
from rubric_pipeline.records.store import Addition, Records, conditions_added

NEVER_RUN = ""
"""Stands for the key of conditions that held before the first that were recorded."""


@dataclass(frozen=True)
class Period:
    key: str
    since: datetime
    is_declared: bool = False


class History:
    def __init__(
        self, configuration: Configuration, records: Records, marks: list[str], beside: str | None = None
    ) -> None:
        self.configuration = configuration
        self.records = records
        self.present = configuration.conditions
        self._marks, self._beside = marks, beside

    @cached_property
    def names(self) -> list[str]:
        """The evaluator's former names, then its present one."""
        name = self.configuration.name
        own = self.records.key_changes(name)[-1:]
        former = [each for change in own for each in change.former_names]
        gone = set(self.records.evaluator_names()) - {name, *self.configuration.project.evaluator_files()}
        lasts = [change for other in gone for change in self.records.key_changes(other)[-1:]]
        for last in sorted(lasts, key=lambda change: change.at, reverse=True):
            run = self.records.last_run(last.key)
            if run and set(run.marks) & set(self._marks) and all(last.at > change.at for change in own):
                former += [*last.former_names, name_in(last.key)]
                break
        return [*dict.fromkeys(each for each in (self._beside, *former) if each and each != name), name]

    @cached_property
    def changes(self) -> list[KeyChange]:
        changes = [change for name in self.names for change in self.records.key_changes(name)]
        # One name's entries are in the order written, whatever the clocks said.
        return sorted(changes, key=lambda change: change.at) if len(self.names) > 1 else changes

    def following(self, key: str) -> "History":
        """For a file that was read under `key`: an evaluator with no past of its own takes that one's."""
        return self if self.changes or not key else History(self.configuration, self.records, [], name_in(key))

    def keys_around(self, key: str) -> tuple[list[str], list[str]]:
        """This evaluator's keys up to `key` and after it, in the order run. All come after another evaluator's."""
        own = [*(change.key for change in self.changes), self.present.key]
        start = own.index(key) + 1 if key in own else 0
        return own[:start], own[start:]

    def nearest_to(self, key: str) -> list[Conditions]:
        """The conditions that came after `key`, in order; then those before it, and other evaluators', newest first."""
        before, after = self.keys_around(key)
        return [self.conditions(each) for each in dict.fromkeys([*after, *reversed(before), *reversed(self.known)])]

    @cached_property
    def of_this_rubric(self) -> list[Conditions]:
        """The conditions that this evaluator has run under, and all others whose rubric has the same name."""
        ran, name = {change.key for change in self.changes}, self.present.rubric_name
        return [each for each in self.known.values() if each.key in ran or each.rubric_name == name]

    @property
    def last_key(self) -> str | None:
        """The key of the last published run."""
        return self.changes[-1].key if self.changes else None

    @property
    def last_run(self) -> RunRecord | None:
        return self.records.last_run(self.last_key) if self.last_key else None

    def last_other_key(self) -> str | None:
        """The last key run whose wording or models differ from the present ones."""
        keys = (change.key for change in reversed(self.changes))
        return next((key for key in keys if not self.conditions(key).is_alike(self.present)), None)

    @cached_property
    def known(self) -> dict[str, Conditions]:
        """Every key's conditions, the present ones last."""
        return {k: c for k, c in self.records.conditions.items() if k != self.present.key} | {
            self.present.key: self.present
        }

    def conditions(self, key: str) -> Conditions:
        if key not in self.known:
            remedy = "Restore records/ whole from version control."
            raise refusal("records/configurations", f"the record of {key} is missing.", remedy)
        return self.known[key]

    @cached_property
    def periods(self) -> list[Period]:
        """The conditions in force over time. A change of policy alone starts no period."""
        steps: list[list[KeyChange]] = []
        for change in [*self.changes, self._change]:
            if steps and self.conditions(steps[-1][-1].key).is_alike(self.conditions(change.key)):
                steps[-1].append(change)
            else:
                steps.append([change])
        periods, used = [], set()
        for step in steps:
            # A date that was left in the file from an earlier change says nothing about this one.
            declared = step[-1].declared_at if step[-1].declared_at not in used else None
            used.add(declared)
            periods.append(Period(step[-1].key, declared or step[0].at, declared is not None))
        return [Period(NEVER_RUN if periods[0].is_declared else periods[0].key, datetime.min), *periods]

    def additions(self) -> list[Addition]:
        """What publishing under the present key adds to the records."""
        change, last = self._change, self.changes[-1] if self.changes else None
        if last and (last.key, last.declared_at) == (change.key, change.declared_at):
            return []
        return [conditions_added(self.present), Addition(f"keys/{self.configuration.name}", change)]

    @cached_property
    def _change(self) -> KeyChange:
        declared = self.configuration.evaluator.conditions_changed_at
        return KeyChange(key=self.present.key, at=now(), declared_at=declared, former_names=self.names[:-1])

    def carried_to(self, conditions: str | None) -> dict[str | None, list[CarryOver]]:
        """The digests of all conditions whose labels count under `conditions`, with the statements that say so."""
        reached: dict[str | None, list[CarryOver]] = {conditions: []}
        while more := {
            source: [*reached[target], statement]
            for source, target, statement in self._carried_steps
            if target in reached and source not in reached
        }:
            reached.update(more.items())
        return reached

    @cached_property
    def _carried_steps(self) -> list[tuple[str, str, CarryOver]]:
        steps = []
        for statement in self.records.carry_overs:
            old, new = self.conditions(statement.from_key), self.conditions(statement.to_key)
            pairs = [(old.of_person(key), new.of_person(key)) for key in new.wording]
            pairs += [(old.of_generator(), new.of_generator()), (old.of_model(None), new.of_model(None))]
            pairs += [(old.of_model(old.models.get(name)), new.of_model(entry)) for name, entry in new.models.items()]
            for name in old.models.keys() ^ new.models.keys():
                was, now_is = old.models.get(name), new.models.get(name)
                pairs += [(old.of_score(was, key), new.of_score(now_is, key)) for key in new.wording]
            steps += [(source, target, statement) for source, target in pairs if source and target and source != target]
        return steps

    def carry_overs(self) -> list[CarryOver]:
        """The statements that bear on the present conditions."""
        present = self.present
        targets = [*map(present.of_person, present.wording), present.of_generator()]
        targets += map(present.of_model, present.models.values() or [None])
        bearing = [each for target in targets for chain in self.carried_to(target).values() for each in chain]
        return [statement for statement in self.records.carry_overs if statement in bearing]
