"""Whether a person's sign-off still covers a run."""

from rubric_pipeline.config.evaluator import is_floor
from rubric_pipeline.records.entries import Figure, SignOff
from rubric_pipeline.release.checks import Check


def lapse(sign_off: SignOff, key: str, rules_digest: str, failed: list[Check]) -> str | None:
    """Why the sign-off does not cover these failed checks, or None if it does."""
    if sign_off.run.key != key:
        return f"It was for another configuration, {sign_off.run.key}."
    if sign_off.run.rules_digest != rules_digest:
        return "The release rules have changed since."
    accepted = {_identity(figure): figure for figure in sign_off.run.failed}
    for check in failed:
        if (figure := accepted.get(_identity(check))) is None:
            return f"There is a new reason to hold. {check.finding}"
        if _is_worse(check, figure):
            return f"A figure has fallen beyond what was accepted. {check.finding}"
    return None


def _identity(check: Check | Figure) -> tuple[str | None, ...]:
    return check.rule, check.basis, check.slice, check.subject


def _is_worse(check: Check, signed: Figure) -> bool:
    """Only a move the wrong way counts. A figure that was undefined when signed is held to the rule's own limit."""
    if check.estimate is None:
        return signed.estimate is not None
    bounds = (signed.low if is_floor(check.rule) else signed.high, signed.estimate, check.threshold)
    bound = next((each for each in bounds if each is not None), check.estimate)
    return check.estimate < bound if is_floor(check.rule) else check.estimate > bound
