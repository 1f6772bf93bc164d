"""The example project that `init` writes."""

from pathlib import Path

import numpy as np
import pandas as pd

from rubric_pipeline.config.rubric_file import load_rubric
from rubric_pipeline.errors import refusal
from rubric_pipeline.simulation.evidence import simulate_evidence
from rubric_pipeline.simulation.panel import SimulatedGrader, simulate_labels

_TEMPLATES = Path(__file__).with_name("templates")
_N_ITEMS, _N_GOLD, _N_HELD_OUT, _SEED = 1000, 250, 1200, 1
_SLICES = ("accounts", "refunds", "shipping")
_PANEL = (
    *(SimulatedGrader(f"sim-careful-{number}") for number in (1, 2, 3)),
    SimulatedGrader("sim-generous", bias=0.8),
    SimulatedGrader("sim-guesser", guess_rate=0.7),
    SimulatedGrader("sim-blurred", confuses=("resolution", 3)),
)
_IGNORED = "/warehouse/*\n!/warehouse/README.md\n"


def write_example(folder: Path) -> None:
    """Writes nothing if that would replace any file."""
    files = example_files()
    for name in files:
        if (folder / name).exists():
            raise refusal(folder / name, "the file exists, and `init` never writes over one.", "Name a new folder.")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "records").mkdir(exist_ok=True)
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n" * bool(ignored.tell()) + _IGNORED)


def example_files() -> dict[str, str]:
    """Each file's text, by its path in the project."""
    rubric = load_rubric(_TEMPLATES / "rubrics" / "support-replies.yaml")
    labels, gold = simulate_labels(rubric, _PANEL, _N_ITEMS, _SEED, _N_GOLD, graders_per_item=4)
    judged, _ = simulate_labels(rubric, [SimulatedGrader("sim-judge", bias=0.2)], _N_ITEMS, _SEED, 0)
    items = pd.DataFrame({"item_id": labels["item_id"].unique(), "slice": np.resize(_SLICES, _N_ITEMS)})
    items["text"] = "A simulated reply about " + items["slice"] + ". In a real project, its text is shown here."
    evidence = simulate_evidence(_N_HELD_OUT, _SEED, slices=_SLICES, weak_slice="refunds", weakness=0.24)
    data = {"panel-labels": labels, "gold": gold, "judge-labels": judged, "items": items, "evidence": evidence}
    written = (path for path in sorted(_TEMPLATES.rglob("*")) if path.is_file())
    return {path.relative_to(_TEMPLATES).as_posix(): path.read_text(encoding="utf-8") for path in written} | {
        f"examples/data/simulated-{name}.csv": rows.to_csv(index=False, lineterminator="\n")
        for name, rows in data.items()
    }
