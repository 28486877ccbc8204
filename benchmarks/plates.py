"""Yield and selectivity on the published splits, beside DRFP with trees. It resumes, and prints Markdown.

    python -m benchmarks.plates PLATES_FOLDER WORK_FOLDER [--splits 3] [--only TEXT]

Needs `pip install drfp`. Every run has the defaults of `ralign train`, which picks its own validation rows from the
published training and validation rows.
"""

import argparse
import json
import re
import time
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import ralign
from ralign.chem.parser import parse_reaction
from ralign.nn.regression_card import BLEND, MEAN, NETWORKS, PARTNER, Errors
from ralign.train.fitting import PLATE_NETWORK

TARGETS = {"ch_functionalization": "dg_kcal", "thiol_addition": "ddg_kcal"}
ROLES = ["catalyst", "ligand", "base", "additive", "solvent"]
DRFP = "DRFP + trees"
ABLATIONS = {
    "full": {},
    "no alignment": {"fusion": False},
    "no centre heads": {"centre_heads": False},
}


def runs(splits):
    """Title, table, split and recipe of each run."""
    for number in range(1, splits + 1):
        for table in ("buchwald_hartwig", "suzuki_miyaura", "ch_functionalization", "thiol_addition"):
            yield (
                f"{table}, random",
                table,
                f"{'authors_split' if table in TARGETS else 'split_random'}_{number:02}",
                {},
            )
    for number in range(1, 5):
        yield f"buchwald_hartwig, Test{number}", "buchwald_hartwig", f"split_test{number}", {}
    for table in ("buchwald_hartwig", "suzuki_miyaura", "ch_functionalization", "thiol_addition"):
        yield f"{table}, reactants held out", table, "reactants", {}
    for table, role in (
        ("thiol_addition", "catalyst"),
        ("suzuki_miyaura", "ligand"),
        ("imidazole_arylation_scope", "ligand"),
    ):
        yield f"{table}, new {role}s", table, role, {}
    for number in range(1, splits + 1):
        for name, change in ABLATIONS.items():
            recipe = {"start": "scratch", "networks": 1, "config": PLATE_NETWORK.model_copy(update=change)}
            yield f"buchwald_hartwig, ablation: {name}", "buchwald_hartwig", f"split_random_{number:02}", recipe


def held_out(table, kind):
    """Every row of about a quarter of the reactants, or of one role's reagents, chosen by a hash."""
    column = kind if kind in ROLES else "arene"  # the C-H set's radicals are few
    sides = (
        [[smiles] for smiles in table[column]]
        if column in table
        else [parse_reaction(r).reactants for r in table["reaction"]]
    )
    counts = pd.Series([smiles for side in sides for smiles in side]).value_counts()
    varied = sorted(counts.index[counts < len(table) / 2], key=lambda smiles: zlib.crc32(smiles.encode()))
    held = set(varied[: round(len(varied) / 4)])
    return np.array([not held.isdisjoint(side) for side in sides])


@cache
def drfp_of(path):
    from drfp import DrfpEncoder, fingerprint

    # It works out each molecule's fragments anew for every row, and a plate repeats its molecules.
    table = pd.read_csv(path, keep_default_na=False)
    roles = [role for role in ROLES if role in table]
    texts = [
        row["reaction"].replace(">>", "".join(f".{row[role]}" for role in roles if row[role]) + ">>")
        for row in table.to_dict("records")
    ]
    shingles, seen = DrfpEncoder.shingling_from_mol, {}

    def remembered(mol, **options):
        key = fingerprint.AllChem.MolToSmiles(mol)
        return seen[key] if key in seen else seen.setdefault(key, shingles(mol, **options))

    DrfpEncoder.shingling_from_mol = remembered
    bits = np.array(DrfpEncoder.encode(texts))
    DrfpEncoder.shingling_from_mol = shingles
    return np.unique(bits[:, bits.std(axis=0) > 0], axis=1)


def best_site_accuracy(test, predicted):
    """Among the arenes with a choice of site; a tie in the computed barriers counts either way."""
    groups = [group for _, group in test.assign(predicted=predicted).groupby("site_group") if len(group) > 1]
    lowest = [group["dg_kcal"] == group["dg_kcal"].min() for group in groups]
    right = [is_lowest[group["predicted"].idxmin()] for group, is_lowest in zip(groups, lowest, strict=True)]
    return {
        "groups": len(groups),
        "right": float(np.mean(right)),
        "chance": float(np.mean([each.mean() for each in lowest])),
    }


def run(plates, folder, name, split, recipe):
    path, target = plates / f"{name}.csv", TARGETS.get(name, "yield")
    table = pd.read_csv(path, keep_default_na=False)
    is_test = (table[split] == "test").to_numpy() if "split" in split else held_out(table, split)
    folder.mkdir(parents=True, exist_ok=True)
    table[~is_test].to_csv(folder / "train.csv", index=False)
    table[is_test].to_csv(folder / "test.csv", index=False)
    start = time.monotonic()
    if not (folder / "model" / "card.json").exists():
        task = "selectivity" if name in TARGETS else "yield"
        ralign.train_regression(
            folder / "train.csv", folder / "model", task, recipe=ralign.Recipe(check_substrates=False, **recipe)
        )
    result = {"minutes": (time.monotonic() - start) / 60} | ralign.evaluate(
        folder / "model", folder / "test.csv"
    ).model_dump()
    if not recipe:
        bits, values = drfp_of(path), table[target].to_numpy()
        trees = ExtraTreesRegressor(200, max_features=0.3, random_state=0).fit(bits[~is_test], values[~is_test])
        result["methods"][DRFP] = Errors.of(trees.predict(bits[is_test]), values[is_test]).model_dump()
    if "site_group" in table and split == "reactants":
        ralign.predict_table(folder / "model", folder / "test.csv", folder / "predicted.csv")
        predicted = pd.read_csv(folder / "predicted.csv")["prediction"].to_numpy()
        result["best site"] = best_site_accuracy(table[is_test], predicted)
    return result


def row_of(title, results):
    def mean(method, metric):
        return (
            np.mean([result["methods"][method][metric] for result in results])
            if method in results[0]["methods"]
            else np.nan
        )

    cells = [title, len(results), *(f"{mean(method, 'r2'):.4f}" for method in (BLEND, NETWORKS, PARTNER, DRFP, MEAN))]
    cells += [
        " / ".join(f"{mean(method, metric):.3g}" for method in (BLEND, NETWORKS, DRFP)) for metric in ("mae", "rmse")
    ]
    cells += [f"{np.mean([result['coverage'] for result in results]):.1f}"]
    return f"| {' | '.join(map(str, cells))} |".replace("nan", "-")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plates", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--splits", type=int, default=3, help="How many of the ten random splits.")
    parser.add_argument("--only", default="", help="Only the runs whose title matches this pattern.")
    options = parser.parse_args()
    results = {}
    for title, name, split, recipe in runs(options.splits):
        folder = options.work / re.sub(r"\W+", "_", f"{title} {split}")
        if re.search(options.only, title):
            if not (folder / "result.json").exists():
                result = run(options.plates, folder, name, split, recipe)
                (folder / "result.json").write_text(json.dumps(result))
            results.setdefault(title, []).append(json.loads((folder / "result.json").read_text()))
    print(f"| Table | Runs | R² {BLEND} | {NETWORKS} | Gaussian process | {DRFP} | {MEAN} | MAE | RMSE | Covered, % |")
    print("|---" * 10 + "|")
    for title, found in results.items():
        print(row_of(title, found))
    if tests := [found[0] for title, found in results.items() if ", Test" in title]:
        print(row_of("buchwald_hartwig, mean of the Test splits", tests))
    outside = ralign.evaluate("buchwald_hartwig", options.plates / "az_eln_buchwald_hartwig.csv")
    general = ralign.evaluate("general_yield", options.plates / "az_eln_buchwald_hartwig.csv")
    for title, scores in (("buchwald_hartwig", outside), ("general_yield", general)):
        print(
            row_of(
                f"shipped {title} on az_eln ({scores.outside_domain} of {scores.rows} outside)", [scores.model_dump()]
            )
        )
    print(f"\nMAE and RMSE: {BLEND} / {NETWORKS} / {DRFP}.")
    for found in results.values():
        if site := found[0].get("best site"):
            print(
                f"Best site on unseen arenes: {site['right']:.1%} of {site['groups']}; by chance {site['chance']:.1%}."
            )


if __name__ == "__main__":
    main()
