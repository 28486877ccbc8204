"""How far a reaction lies from the training data."""

from ralign.nn.card import NO_PRECEDENT, UNLIKE
from ralign.nn.neighbours import Neighbours
from ralign.nn.sequence import PADDING

CLOSE = 0.4
"""The similarity from which a precedent counts as close."""


def situation_of(neighbours: Neighbours) -> str | None:
    """The slice of the card whose accuracy applies, if the reaction is not an ordinary one."""
    similarity = neighbours.similarity()[neighbours.sets[:, 0] != PADDING]
    if not len(similarity):
        return NO_PRECEDENT
    return UNLIKE if similarity[0] < CLOSE else None
