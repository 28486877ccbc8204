"""RAlign: reaction conditions, yield and selectivity from an atom-aligned network and patent precedents.

The public names load on first use, so that importing the package does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ralign.errors import ConstraintError, ModelError, RAlignError, ReactionError, TableError

if TYPE_CHECKING:
    from ralign.nn.config import NetworkConfig
    from ralign.predict.batch import suggest_for_table
    from ralign.predict.conditions import suggest_conditions
    from ralign.predict.constraints import Constraints
    from ralign.predict.explain import explain
    from ralign.predict.first_plate import first_plate
    from ralign.predict.next_plate import next_plate
    from ralign.predict.report import html_report
    from ralign.predict.selectivity import predict_selectivity
    from ralign.predict.table import predict_table
    from ralign.predict.yields import predict_yield
    from ralign.train.collection import add_collection
    from ralign.train.conditions import rebuild_precedents, train_conditions
    from ralign.train.evaluation import evaluate
    from ralign.train.fitting import Recipe
    from ralign.train.generation import train_generation
    from ralign.train.regression import train_regression
    from ralign.train.schedule import Schedule

__all__ = [
    "ConstraintError",
    "Constraints",
    "ModelError",
    "NetworkConfig",
    "RAlignError",
    "ReactionError",
    "Recipe",
    "Schedule",
    "TableError",
    "add_collection",
    "evaluate",
    "explain",
    "first_plate",
    "html_report",
    "next_plate",
    "predict_selectivity",
    "predict_table",
    "predict_yield",
    "rebuild_precedents",
    "suggest_conditions",
    "suggest_for_table",
    "train_conditions",
    "train_generation",
    "train_regression",
]

_MODULES = {
    "Constraints": "predict.constraints",
    "NetworkConfig": "nn.config",
    "Recipe": "train.fitting",
    "Schedule": "train.schedule",
    "add_collection": "train.collection",
    "evaluate": "train.evaluation",
    "explain": "predict.explain",
    "first_plate": "predict.first_plate",
    "html_report": "predict.report",
    "next_plate": "predict.next_plate",
    "predict_selectivity": "predict.selectivity",
    "predict_table": "predict.table",
    "predict_yield": "predict.yields",
    "rebuild_precedents": "train.conditions",
    "suggest_conditions": "predict.conditions",
    "suggest_for_table": "predict.batch",
    "train_conditions": "train.conditions",
    "train_generation": "train.generation",
    "train_regression": "train.regression",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ralign' has no attribute {name!r}")
    return getattr(import_module(f"ralign.{_MODULES[name]}"), name)
