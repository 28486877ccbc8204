"""The lab's stored models."""

import json
from contextlib import suppress
from pathlib import Path

from ralign.store import MODELS


def stored_models(*tasks: str) -> dict[str, str]:
    """Each one's task by its name; only those of these tasks, if any is given."""
    found = dict.fromkeys(MODELS.names(), "damaged")
    for name in found:
        with suppress(OSError, ValueError, KeyError, TypeError):
            found[name] = str(json.loads((MODELS.path / name / "card.json").read_bytes())["task"])
    return {name: task for name, task in found.items() if task in tasks or not tasks}


def import_model(name: str, archive: Path | bytes) -> None:
    from ralign.nn.any_model import load_any  # loads torch, which a list of the models does without
    from ralign.nn.device import choose_device

    MODELS.imported(name, archive, lambda folder: load_any(folder, choose_device("cpu")))
