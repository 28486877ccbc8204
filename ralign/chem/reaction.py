"""The reaction value that every reader produces."""

from dataclasses import dataclass, field

NO_SOURCE = -1


@dataclass(frozen=True)
class Reaction:
    """One step with one product, in a form that ignores how its molecules were ordered or spelled."""

    reactants: tuple[str, ...]
    """Canonical SMILES without map numbers, sorted. Each ion of a salt is an entry."""
    product: str
    agents: tuple[str, ...] = ()
    """What stands over the arrow, in the same form as the reactants."""
    given_map: tuple[int, ...] | None = None
    """For each product atom, the index of its reactant atom as the input numbered it, or NO_SOURCE."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What the reader changed or ignored."""

    def __str__(self) -> str:
        return f"{'.'.join(self.reactants)}>{'.'.join(self.agents)}>{self.product}"
