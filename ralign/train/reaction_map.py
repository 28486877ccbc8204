"""Rebuilds the map of reaction space from the shipped conditions model: `python -m ralign.train.reaction_map`."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ralign.chem.description import reaction_type
from ralign.chem.parser import parse_reaction
from ralign.chem.understanding import understand
from ralign.errors import ReactionError
from ralign.nn.device import choose_device
from ralign.nn.embedding import reaction_vectors
from ralign.nn.features import featurise
from ralign.nn.folder import load_model
from ralign.nn.reaction_map import MAP_FILE, UNNAMED, packed
from ralign.nn.sequence import PADDING
from ralign.nn.storage import save_bytes
from ralign.paths import PRETRAINED

_POINTS = 10_000


def main() -> None:
    import umap

    model = load_model(PRETRAINED / "conditions", choose_device())
    rows = np.random.default_rng(0).choice(
        np.flatnonzero(model.precedents.sets[:, 0] != PADDING), _POINTS, replace=False
    )
    alignments = {}
    for row in np.sort(rows).tolist():
        with suppress(ReactionError):
            alignments[row] = understand(parse_reaction(model.precedents.record(row).reaction)).alignment
    vectors = reaction_vectors(model.network, featurise(list(alignments.values())))
    x, y = (
        umap.UMAP(30, metric="cosine", min_dist=0.6, random_state=0, n_jobs=1, compatibility_layout=True)
        .fit_transform(vectors)
        .T
    )
    types = [reaction_type(alignment) or UNNAMED for alignment in alignments.values()]
    points = pd.DataFrame({"x": x, "y": y, "type": types, "row": list(alignments), "vector": packed(vectors)})
    save_bytes(points.to_parquet(index=False, compression="zstd"), MAP_FILE)


if __name__ == "__main__":
    main()
