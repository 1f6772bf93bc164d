"""A rubric with no meaning, for simulating labels when none is given."""

from typing import Any

_SCALE = (1, 2, 3, 4, 5)


def placeholder_rubric() -> dict[str, Any]:
    """The contents of a rubric file with four 1-5 dimensions."""
    dimensions = [
        {
            "key": key,
            "question": f"Placeholder question for simulated {key}.",
            "scale": list(_SCALE),
            "anchors": {point: f"Placeholder text for {key} at {point}." for point in _SCALE},
        }
        for key in ("accuracy", "clarity", "completeness", "tone")
    ]
    return {"name": "simulated", "version": "1", "overall_scale": list(_SCALE), "dimensions": dimensions}
