"""A plate model around one well: the best reagents for open roles, the screen, and the nearest measured wells."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import torch

from ralign.chem.agents import agent_name
from ralign.chem.measurements import number_title
from ralign.chem.well import Well
from ralign.nn.estimator import Estimator
from ralign.nn.kernel import factors_of
from ralign.nn.wells import REACTION, VALUE, Wells
from ralign.predict.constraints import Constraints
from ralign.predict.estimate import Estimate
from ralign.predict.models import estimates

_MOST_OPTIONS = 24
_MOST_COMBINATIONS = 3_000
_NEAREST = 6


@dataclass(frozen=True)
class Screen:
    """Every pair of reagents in two roles, with all else as in the well."""

    roles: tuple[str, str]
    rows: list[str]
    columns: list[str]
    cells: list[list[Estimate]]


@dataclass(frozen=True)
class MeasuredWell:
    reaction: str
    conditions: str
    value: float
    is_same: bool
    """Whether this is the very well that was asked about."""


def open_roles(model: Estimator, well: Well) -> list[str]:
    return [role for role in model.card.layout.roles if role not in well.agents]


def completed(model: Estimator, well: Well, constraints: Constraints) -> Well:
    """Fill the open roles with the model's best reagents. The Gaussian process chooses, since it is the quicker."""
    roles = open_roles(model, well)
    most = round(_MOST_COMBINATIONS ** (1 / max(len(roles), 1)))
    # Where the constraints leave a role nothing, the well has nothing there, and lies outside the domain.
    options = [list(filter(constraints.allows, model.card.layout.roles[role])) or [""] for role in roles]
    if np.prod(list(map(len, options)), dtype=float) > _MOST_COMBINATIONS:
        options = [each[:most] for each in options]
    wells = [replace(well, agents={**well.agents, **dict(zip(roles, each, strict=True))}) for each in product(*options)]
    return wells[int(model.partner_values(Wells.of(wells)).argmax())] if len(wells) > 1 else wells[0]


def screen_of(model: Estimator, well: Well) -> Screen | None:
    """Ligands by bases, or else the two roles with most reagents. None if no role varies."""
    options = {role: sorted(each[:_MOST_OPTIONS], key=agent_name) for role, each in model.card.layout.roles.items()}
    roles = sorted(options, key=lambda r: (len(options[r]) < 2, "ligand" not in r, "base" not in r, -len(options[r])))
    if not roles or len(options[roles[0]]) < 2:
        return None
    first, second = [*roles, ""][:2]
    rows, columns = options[first], options.get(second, [""])
    wells = [replace(well, agents={**well.agents, first: row, second: column}) for row in rows for column in columns]
    cells = iter(estimates(model, Wells.of(wells)))
    table = [[next(cells) for _ in columns] for _ in rows]
    return Screen((first, second), list(map(agent_name, rows)), list(map(agent_name, columns)), table)


@torch.inference_mode()
def nearest_wells(model: Estimator, well: Well) -> list[MeasuredWell]:
    """Nearest by the Gaussian process's kernel, which has learnt what matters on this plate."""
    if model.kernel is None or model.measured is None:
        return []
    card, frame = model.card, Wells.of([well]).laid_out(model.card.layout)
    covariance = model.kernel(factors_of(frame, model.measured[card.factors]))[0].numpy()
    found = []
    for row in model.measured.iloc[np.argsort(-covariance, kind="stable")[:_NEAREST]].to_dict("records"):
        parts = [
            agent_name(row[role]) if row[role] else f"no {role}" for role in card.layout.roles if role in card.factors
        ]
        parts += [f"{number_title(name)} {row[name]:g}" for name in card.layout.numbers if name in card.factors]
        is_same = all(row[name] == value for name, value in frame.iloc[0].items())
        found.append(MeasuredWell(row[REACTION], "; ".join(parts), row[VALUE], is_same))
    return found
