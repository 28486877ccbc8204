"""The paper's generation task and its ablations (tables 3 and 8, appendix A.3). It resumes, and prints Markdown.

    python -m benchmarks.generation MAPPED_USPTO_500MT WORK_FOLDER

The shipped generation model is scored on every test row. The three small models of the ablation are trained here,
and scored on a fixed sample of the test rows.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import ralign
from ralign.chem.tables import read_table
from ralign.nn.card import ALL_ROWS, WHOLE_SET
from ralign.nn.device import choose_device
from ralign.nn.folder import load_generator
from ralign.nn.generation import generate
from ralign.progress import silent
from ralign.train.dataset import dataset_of
from ralign.train.generation_scores import DECODER, hits_of, raw_label, recorded
from ralign.train.metrics import top_k
from ralign.train.records import read_records

ABLATIONS = {"full": {}, "unaligned": {"fusion": False}, "plain": {"centre_heads": False}}
SHAPE = {"width": 96, "encoder_layers": 3, "decoder_layers": 2}
SCHEDULE = ralign.Schedule(passes=2, batch_size=128)
SAMPLE = 4_000
BANDS = [0, 0.3, 0.5, 0.7, 0.9, 1]


def confidences(reactions):
    """Stock RXNMapper's, for its own map of each reaction."""
    with warnings.catch_warnings(action="ignore"):
        from rxnmapper import RXNMapper
    mapper, found, ordered = RXNMapper(), {}, sorted(set(reactions), key=len)
    for batch in (ordered[first : first + 8] for first in range(0, len(ordered), 8)):
        found.update(
            zip(batch, (each["confidence"] for each in mapper.get_attention_guided_atom_maps(batch)), strict=True)
        )
    return np.array([found[text] for text in reactions])


def line(title, scores):
    return f"| {title} | {' / '.join(f'{score:.1f}' for score in scores.values())} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only-ablations", action="store_true")
    options = parser.parse_args()
    if not options.only_ablations:
        for method, scores in ralign.evaluate("generation", options.table).slices[ALL_ROWS].accuracy[WHOLE_SET].items():
            print(line(method, scores))

    records = read_records(read_table(options.table)).query("split == 'test'").sample(SAMPLE, random_state=0)
    dataset, hits = recorded(dataset_of(records, silent, None, raw_label)), {}
    for name, change in ABLATIONS.items():
        if not (options.work / name / "card.json").exists():
            config = ralign.NetworkConfig(**SHAPE, **change)
            ralign.train_generation(options.table, options.work / name, config=config, schedule=SCHEDULE)
        model = load_generator(options.work / name, choose_device())
        hits[name] = hits_of(model, dataset, generate(model, dataset.graphs))[DECODER]
        print(line(f"{name}, {model.card.training['minutes']} minutes", top_k(hits[name])), flush=True)

    sure = confidences(list(dataset.rows["reaction"]))
    frame = pd.DataFrame({f"{name} top-{k}": 100 * (ranks <= k) for name, ranks in hits.items() for k in (1, 10)})
    bands = frame.groupby(pd.cut(sure, BANDS))
    print(bands.mean().round(1).assign(rows=bands.size()).to_string())
    print("Correlation of a hit with the confidence, by row:", frame.corrwith(pd.Series(sure)).round(3).to_dict())


if __name__ == "__main__":
    main()
