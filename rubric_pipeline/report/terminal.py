"""What the terminal says after a run. It imports nothing heavy, because an up-to-date run prints it too."""

import re
from pathlib import Path
from typing import Any

_SHOWN = 3
# C0 and C1 controls, line separators, the overrides that reorder text, surrogates and noncharacters.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with each control character spelled out, so that it cannot move the cursor or start a line."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def terminal_summary(summary: dict[str, Any], page: Path) -> str:
    """A set-aside notice, the status and why, the top actions and the path to the page, from a parsed summary.json."""
    lines = []
    for notice in summary["notices"]:
        if notice["kind"] == "set_aside":
            lines.append(notice["message"])
            if notice["command"]:
                lines.append(f"  {notice['command']}")
    lines.append(f"{summary['evaluator']}: {summary['status']}. {summary['headline']}")
    lines += _listed([f"- {reason}" for reason in summary["why"]])
    if summary["action_titles"]:
        lines.append("  Do next:")
        lines += _listed([f"{place}. {action}" for place, action in enumerate(summary["action_titles"], 1)])
    else:
        lines.append("  Nothing needs doing.")
    lines.append(f"  Report: {page}")
    return "\n".join(map(printable, lines))


def _listed(entries: list[str]) -> list[str]:
    rest = [f"and {len(entries) - _SHOWN} more in the report"] if len(entries) > _SHOWN else []
    return [f"    {entry}" for entry in entries[:_SHOWN] + rest]
