"""A user's reaction on the map of reaction space."""

from ralign.chem.alignment import Alignment
from ralign.nn.embedding import reaction_vectors
from ralign.nn.features import featurise
from ralign.nn.reaction_map import reaction_map
from ralign.predict.answer import Precedent
from ralign.predict.conditions import advisor
from ralign.predict.precedents import precedent_at


def place_on_map(alignment: Alignment) -> tuple[tuple[float, float], int]:
    """Its coordinates, and the nearest point."""
    (vector,) = reaction_vectors(advisor().model.network, featurise([alignment]))
    return reaction_map().place(vector), int(reaction_map().nearest(vector)[0])


def precedent_on_map(point: int) -> Precedent:
    return precedent_at(advisor().model, int(reaction_map().points["row"].iloc[point]))
