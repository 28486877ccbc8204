import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import ralign
from ralign.chem.tables import read_table
from ralign.train.metrics import calibration_error, first_hits, top_k
from ralign.train.records import read_records
from tests.helpers import SUZUKI


def test_a_toy_model_learns_and_beats_popularity(toy_model, toy_table):
    result = ralign.evaluate(toy_model, toy_table)
    scores = result.slices["all rows"].accuracy["whole set"]
    assert result.slices["all rows"].rows == 9
    assert scores["network alone"]["top-1"] == scores["RAlign"]["top-1"] == 100
    assert scores["most popular"]["top-1"] == 33.3


def test_an_undrawn_reagent_is_learned_from_rows_that_draw_it(toy_model):
    answer = ralign.suggest_conditions("CCCCCc1ccccc1>>CCCCCc1ccc(Br)cc1", model=toy_model)
    assert answer.suggestions[0].names == "NBS; MeCN"
    assert answer.precedents[0].yield_percent == 55


def test_val_and_test_rows_are_no_precedents(toy_model, toy_table):
    for record in read_records(read_table(toy_table)).itertuples():
        nearest = ralign.suggest_conditions(record.reaction, model=toy_model).precedents[0]
        assert (nearest.similarity > 0.999) == (record.split == "train"), record.reaction


def test_a_stopped_run_resumes_to_the_same_weights(toy_model, toy_table, toy_settings, tmp_path):
    def stop_in_pass_four(task, done, total):
        if "pass 4" in task:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ralign.train_conditions(toy_table, tmp_path, **toy_settings, progress=stop_in_pass_four)
    with pytest.raises(ralign.ModelError, match="other data or settings"):
        ralign.train_conditions(toy_table, tmp_path, **toy_settings | {"schedule": ralign.Schedule(passes=2)})
    tasks = []
    ralign.train_conditions(toy_table, tmp_path, **toy_settings, progress=lambda task, *_: tasks.append(task))
    assert "pass 4" in next(task for task in tasks if task.startswith("Training"))
    resumed, unbroken = (load_file(folder / "weights.safetensors") for folder in (tmp_path, toy_model))
    assert all(torch.equal(resumed[name], unbroken[name]) for name in unbroken)
    assert not (tmp_path / "unfinished").exists()


def test_training_never_overwrites_a_model(toy_model, toy_table, toy_settings):
    with pytest.raises(ralign.ModelError, match="already holds"):
        ralign.train_conditions(toy_table, toy_model, **toy_settings)


def test_precedents_can_be_rebuilt_from_another_table(toy_model, toy_table, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (tmp_path / "more.csv").write_text(toy_table.read_text() + f'{SUZUKI},"Pd(PPh3)4, DMF",train,12\n')
    ralign.rebuild_precedents(folder, tmp_path / "more.csv")
    nearest = ralign.suggest_conditions(SUZUKI, model=folder).precedents[0]
    assert (nearest.names, nearest.yield_percent) == ("Pd(PPh3)4; DMF", 12)


def test_the_five_slot_format_is_read(tmp_path):
    (tmp_path / "slots.csv").write_text(
        "canonical_rxn,catalyst1,solvent1,solvent2,reagent1,reagent2,Yield,dataset\n"
        f"{SUZUKI},[Pd],CCO,,None,O=C([O-])[O-].[Na+].[Na+],46.1,Valid\n"
    )
    record = read_records(read_table(tmp_path / "slots.csv")).iloc[0]
    assert list(record[["agents", "split", "yield"]]) == ["[Pd].CCO.O=C([O-])[O-].[Na+].[Na+]", "val", 46.1]


def test_rows_that_cannot_be_answered_count_as_misses(toy_model, tmp_path):
    (tmp_path / "rows.tsv").write_text(
        f"reaction\tagents\n{SUZUKI}\tPd(PPh3)4, K2CO3, dioxane\n"
        f"{SUZUKI}\tc1ccc2cc3ccccc3cc2c1\nC1CC>>C\tO\n{SUZUKI}\t\n"
    )
    result = ralign.evaluate(toy_model, tmp_path / "rows.tsv")
    assert (result.slices["all rows"].rows, result.inexpressible, result.unreadable) == (3, 1, 1)
    assert result.slices["all rows"].accuracy["whole set"]["RAlign"]["top-10"] == 33.3


@pytest.mark.parametrize("name", ["card.json", "weights.safetensors", "precedents.parquet"])
def test_a_damaged_model_is_refused(toy_model, tmp_path, name):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(ralign.ModelError, match="damaged"):
        ralign.suggest_conditions(SUZUKI, model=folder)


def test_a_model_folder_of_format_1_still_opens_whole():
    answer = ralign.suggest_conditions(SUZUKI, model=Path(__file__).parent / "data" / "model_format_1")
    assert answer.suggestions[0].names == "Pd(PPh3)4; K2CO3; dioxane"
    assert answer.precedents[0].yield_percent == 80


def test_metrics():
    hits = first_hits([["a", "b"], ["a", "b"], ["a"], ["a"]], ["a", "b", "c", None])
    assert top_k(hits) == {"top-1": 25, "top-3": 50, "top-5": 50, "top-10": 50}
    assert calibration_error([0.2] * 50 + [0.9] * 50, [False] * 50 + [True] * 50) == 15
