"""Replays `ralign next` on finished plates, beside random choice and BayBE.

    python -m benchmarks.next_plate PLATES_FOLDER

Each seed starts all three from one random plate, and each then chooses two more. Needs `pip install "baybe[chem]"`.
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import ralign

CONDITIONS = ["ligand", "base", "additive", "solvent", "temperature_c", "concentration_m"]
WELLS = {"direct_arylation": 24, "buchwald_hartwig": 8, "suzuki_miyaura": 8}


def options_of(table, seed):
    """One pair of substrates, another for each seed, with the columns that vary."""
    reactions = sorted(set(table["reaction"]))
    wells = table[table["reaction"] == reactions[seed % len(reactions)]].reset_index(drop=True)
    return wells[[name for name in CONDITIONS if name in wells and wells[name].nunique() > 1]], wells["yield"]


def by_chance(options, yields, done, count, seed):
    return list(np.random.default_rng([seed, len(done)]).choice(options.index.difference(done), count, replace=False))


def by_ralign(options, yields, done, count, seed):
    with tempfile.TemporaryDirectory() as folder:
        options.assign(number=options.index).to_csv(Path(folder, "options.csv"), index=False)
        options.assign(**{"yield": yields}).loc[done].to_csv(Path(folder, "results.csv"), index=False)
        plate = ralign.next_plate(Path(folder, "results.csv"), Path(folder, "options.csv"), count).table
    return list(map(int, plate.column(plate.require("number"))))


def by_baybe(options, yields, done, count, seed, spaces={}):  # noqa: B006
    """With its defaults: Mordred descriptors, and its own recommender."""
    from baybe import Campaign
    from baybe.parameters import NumericalDiscreteParameter, SubstanceParameter
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget
    from baybe.utils.random import set_random_seed

    named = options.replace("", "[He]")  # it has no word for nothing
    if (key := named.to_csv()) not in spaces:
        parameters = [
            NumericalDiscreteParameter(name, sorted(set(column)))
            if pd.api.types.is_numeric_dtype(column)
            else SubstanceParameter(name, {smiles: smiles for smiles in sorted(set(column))})
            for name, column in named.items()
        ]
        spaces[key] = SearchSpace.from_dataframe(named, parameters)
    set_random_seed(seed)
    campaign = Campaign(spaces[key], NumericalTarget("yield").to_objective(), allow_recommending_already_measured=False)
    campaign.add_measurements(named.assign(**{"yield": yields}).loc[done])
    return list(named.reset_index().merge(campaign.recommend(count))["index"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plates", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--without-baybe", action="store_true")
    settings = parser.parse_args()
    methods = {"RAlign": by_ralign, "random": by_chance} | ({} if settings.without_baybe else {"BayBE": by_baybe})
    warnings.simplefilter("ignore")
    for name, count in WELLS.items():
        table, bests, seconds = pd.read_csv(settings.plates / f"{name}.csv", keep_default_na=False), [], []
        for seed in range(settings.seeds):
            options, yields = options_of(table, seed)
            bests.append({"best well": yields.max()})
            for method, choose in methods.items():
                done, start = by_chance(options, yields, [], count, seed), time.perf_counter()
                for _ in range(2):
                    done += choose(options, yields, done, count, seed)
                bests[-1][method] = yields[done].max()
                seconds.append({method: (time.perf_counter() - start) / 2})
        found, pace = pd.DataFrame(bests), pd.DataFrame(seconds).median()
        print(f"{name}, {len(options):,} options, plates of {count}; the best well has {found['best well'].mean():.1f}")
        for method in methods:
            print(
                f"  {method:<8}{found[method].mean():6.1f} ± {found[method].sem():.1f}, {pace[method]:.1f} s a plate",
                flush=True,
            )


if __name__ == "__main__":
    main()
