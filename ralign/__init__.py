"""RAlign: reaction conditions from an atom-aligned network and patent precedents.

The public names load on first use, so that importing the package does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ralign.errors import ConstraintError, ModelError, RAlignError, ReactionError, TableError

if TYPE_CHECKING:
    from ralign.nn.config import NetworkConfig
    from ralign.predict.batch import suggest_for_table
    from ralign.predict.conditions import suggest_conditions
    from ralign.predict.report import html_report
    from ralign.train.conditions import rebuild_precedents, train_conditions
    from ralign.train.evaluation import evaluate
    from ralign.train.schedule import Schedule

__all__ = [
    "ConstraintError",
    "ModelError",
    "NetworkConfig",
    "RAlignError",
    "ReactionError",
    "Schedule",
    "TableError",
    "evaluate",
    "html_report",
    "rebuild_precedents",
    "suggest_conditions",
    "suggest_for_table",
    "train_conditions",
]

_MODULES = {
    "NetworkConfig": "nn.config",
    "Schedule": "train.schedule",
    "evaluate": "train.evaluation",
    "html_report": "predict.report",
    "rebuild_precedents": "train.conditions",
    "suggest_conditions": "predict.conditions",
    "suggest_for_table": "predict.batch",
    "train_conditions": "train.conditions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ralign' has no attribute {name!r}")
    return getattr(import_module(f"ralign.{_MODULES[name]}"), name)
