"""RMSE after 50, 200 and 1,000 rows: the default, the same from scratch, and DRFP with trees. Needs `pip install drfp`.

python -m benchmarks.learning_curves PLATES_FOLDER [--seeds 1]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import ralign
from benchmarks.plates import drfp_of
from ralign.nn.regression_card import BLEND, MEAN, Errors

PLATES = ("buchwald_hartwig", "direct_arylation", "imidazole_arylation_scope")
SIZES = (50, 200, 1000)
NUMBERS = ["temperature_c", "concentration_m"]


def errors(path, size, seed, folder):
    table = pd.read_csv(path, keep_default_na=False)
    test, train = (table[table["split_random_01"] == split] for split in ("test", "train"))
    train, found = train.sample(size, random_state=seed), {}
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    for start in ("patents", "scratch"):
        clock, recipe = time.monotonic(), ralign.Recipe(start=start, check_substrates=False)
        ralign.train_regression(folder / "train.csv", folder / start, recipe=recipe)
        scores = ralign.evaluate(folder / start, folder / "test.csv")
        found[start] = scores.methods[BLEND].rmse
        if start == "patents":
            found |= {
                "mean": scores.methods[MEAN].rmse,
                "covered": scores.coverage,
                "seconds": time.monotonic() - clock,
            }
    features = np.hstack([drfp_of(path), table.filter(NUMBERS).to_numpy(float)])
    trees = ExtraTreesRegressor(200, max_features=0.3, random_state=0).fit(features[train.index], train["yield"])
    return found | {"DRFP + trees": Errors.of(trees.predict(features[test.index]), test["yield"].to_numpy()).rmse}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plates", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    for size in SIZES:
        for name in PLATES:
            runs = []
            for seed in range(options.seeds):
                with tempfile.TemporaryDirectory() as folder:
                    runs.append(errors(options.plates / f"{name}.csv", size, seed, Path(folder)))
            print(name, size, pd.DataFrame(runs).mean().round(1).to_dict(), flush=True)


if __name__ == "__main__":
    main()
