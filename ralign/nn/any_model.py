"""A model folder of any task."""

from pathlib import Path

import torch

from ralign.nn.estimator import Estimator, load_estimator
from ralign.nn.folder import ConditionsModel, GenerationModel, load_generator, load_model
from ralign.nn.storage import task_of


def load_any(folder: Path, device: torch.device) -> ConditionsModel | GenerationModel | Estimator:
    task = task_of(folder)
    if task == "conditions":
        return load_model(folder, device)
    return load_generator(folder, device) if task == "generation" else load_estimator(folder, device)
