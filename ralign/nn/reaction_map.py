"""The map of reaction space: patent reactions in a plane, and a place on it for any other."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ralign.paths import PRETRAINED

MAP_FILE = PRETRAINED / "reaction_map" / "points.parquet"
UNNAMED = "unnamed"

_NEIGHBOURS = 5


@dataclass(frozen=True)
class ReactionMap:
    points: pd.DataFrame
    """Columns x, y, type, and the row among the shipped precedents."""
    vectors: NDArray[np.float32]
    """[points, d]: from the shipped conditions model's encoder."""

    def nearest(self, vector: NDArray[np.float32]) -> NDArray[np.int64]:
        return np.argsort(-(self.vectors @ vector), kind="stable")[:_NEIGHBOURS]

    def place(self, vector: NDArray[np.float32]) -> tuple[float, float]:
        """The median of its nearest points, which is quicker than UMAP's transform and stays inside one cluster."""
        x, y = self.points[["x", "y"]].iloc[self.nearest(vector)].median()
        return x, y


def packed(vectors: NDArray[np.float32]) -> list[bytes]:
    return [(127 * row / np.abs(row).max()).round().astype(np.int8).tobytes() for row in vectors]


@cache
def reaction_map() -> ReactionMap:
    points = pd.read_parquet(MAP_FILE)
    vectors = np.frombuffer(b"".join(points.pop("vector")), np.int8).reshape(len(points), -1).astype(np.float32)
    return ReactionMap(points, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
