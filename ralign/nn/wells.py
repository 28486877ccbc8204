"""Many wells as a table and graphs, and as the tensors that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from ralign.chem.alignment import Alignment
from ralign.chem.descriptors import CATEGORY, describe
from ralign.chem.graph import graph_of
from ralign.chem.well import REACTANTS, Well, marked_reactants
from ralign.nn.batch import collate
from ralign.nn.features import Graphs, featurise
from ralign.nn.regression import NETWORK_ROLES, WellBatch
from ralign.nn.regression_card import Layout

GRAPH, REACTION, VALUE = "graph", "reaction", "measured value"

_NO_STRUCTURE = "*"


@dataclass(frozen=True)
class Wells:
    graphs: Graphs
    """Each distinct reaction once."""
    frame: pd.DataFrame
    """A row a well: GRAPH, REACTION, the REACTANTS, a column a role and a column a number."""

    def __len__(self) -> int:
        return len(self.frame)

    @classmethod
    def of(cls, wells: Sequence[Well]) -> "Wells":
        distinct = {alignment: place for place, alignment in enumerate(dict.fromkeys(w.alignment for w in wells))}
        rows = [
            {
                GRAPH: distinct[well.alignment],
                REACTION: f"{well.alignment.reactants.smiles}>>{well.alignment.product.smiles}",
            }
            | dict(zip(REACTANTS, marked_reactants(well.alignment), strict=True))
            | {**well.agents, **well.numbers}
            for well in wells
        ]
        empty = pd.DataFrame({GRAPH: np.zeros(0, int)})
        return cls(featurise(list(distinct)), pd.DataFrame(rows) if rows else empty)

    @classmethod
    def join(cls, parts: Sequence["Wells"]) -> "Wells":
        firsts = np.cumsum([0, *(len(part.graphs) for part in parts)])
        frames = [
            part.frame.assign(graph=part.frame[GRAPH] + first) for part, first in zip(parts, firsts, strict=False)
        ]
        return cls(Graphs.join([part.graphs for part in parts]), pd.concat(frames))

    def where(self, chosen: pd.Series | NDArray[np.bool_]) -> "Wells":
        return Wells(self.graphs, self.frame[chosen])

    def reagents(self) -> pd.DataFrame:
        """The columns of the roles, with nothing as the empty string."""
        frame = self.frame.drop(columns=[GRAPH, REACTION, VALUE, *REACTANTS], errors="ignore")
        return frame.select_dtypes(exclude=float).astype(object).fillna("")

    def agents(self) -> dict[int, dict[str, str]]:
        """For each well, the role of each of its agents."""
        cells = self.reagents().to_dict("index")
        return {row: {s: role for role, cell in roles.items() for s in cell.split()} for row, roles in cells.items()}

    def laid_out(self, layout: Layout) -> pd.DataFrame:
        """The columns that a model reads. What is not given is the only training reagent or none, and the mean."""
        columns = [*REACTANTS, *layout.roles, *layout.numbers]
        filling: dict[str, str | float] = {role: "" if len(o) != 1 else o[0] for role, o in layout.roles.items()}
        filling |= {name: span.mean for name, span in layout.numbers.items()}
        kinds = dict.fromkeys(layout.roles, object) | dict.fromkeys(layout.numbers, float)
        return self.frame.reindex(columns=columns).astype(kinds).fillna(filling)


class WellTensors:
    """Slices batches from wells."""

    def __init__(self, wells: Wells, layout: Layout) -> None:
        frame = wells.laid_out(layout)
        self._graphs, self._reactions = wells.graphs, wells.frame[GRAPH].to_numpy()
        self.sizes: NDArray[np.int64] = wells.graphs.atom_counts[self._reactions]
        self._numbers = layout.standardised(frame).astype(np.float32)
        # Reagent 0 stands in for padding, so that a batch without agents still has a reagent to encode.
        reagents = {CATEGORY: 0}
        agents, roles = [np.full((len(frame), 1), -1)], [0]
        for role in layout.roles:
            codes, cells = pd.factorize(frame[role])
            members = [[reagents.setdefault(each, len(reagents)) for each in cell.split()] for cell in cells]
            most = max(map(len, members), default=0)
            agents.append(np.array([row + [-1] * (most - len(row)) for row in members], int)[codes])
            roles += [_role_number(role)] * most
        table = np.concatenate(agents, axis=1)
        order = np.argsort(table < 0, axis=1, kind="stable")
        self._agents, self._roles = np.take_along_axis(table, order, axis=1), np.array(roles)[order]
        self._reagents = Graphs.join(list(map(_reagent_graph, reagents)))
        self._descriptors = np.stack([describe(each).numbers for each in reagents])

    def batch(self, rows: NDArray[np.int64], device: torch.device) -> WellBatch:
        agents = self._agents[rows]
        agents = agents[:, : max(1, (agents >= 0).sum(axis=1).max())]
        used = np.unique(agents.clip(min=0))
        arrays = (
            self._descriptors[used],
            np.where(agents < 0, -1, np.searchsorted(used, agents)),
            self._roles[rows, : agents.shape[1]],
            self._numbers[rows],
        )
        return WellBatch(
            collate(self._graphs.take(self._reactions[rows]), device),
            collate(self._reagents.take(used), device),
            *(torch.from_numpy(array).to(device) for array in arrays),
        )


def molecule_graphs(molecules: Sequence[str]) -> Graphs:
    return featurise([Alignment(graph_of([smiles]), graph_of([]), []) for smiles in molecules])


@lru_cache(maxsize=4096)
def _reagent_graph(reagent: str) -> Graphs:
    return molecule_graphs([_NO_STRUCTURE if reagent.startswith(CATEGORY) else reagent])


def _role_number(title: str) -> int:
    """ "Solvent 2" is a solvent, and an unknown title is some other reagent."""
    named = (number for number, role in enumerate(NETWORK_ROLES) if role in title.casefold())
    return next(named, NETWORK_ROLES.index("other reagent"))
