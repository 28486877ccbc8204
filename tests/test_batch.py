import csv
import subprocess
import sys
import time

import psutil
import pytest
from distributed import LocalCluster

import ralign
from ralign.chem.tables import read_table
from ralign.paths import ROOT
from ralign.predict import runner
from ralign.predict.cover import Cover
from ralign.predict.journal import Journal
from tests.helpers import ACYLATION, EXAMPLES, SUZUKI, load_rows, save_rows
from tests.troubles import echo_or_fail, slow_echo


def test_a_batch_returns_every_row_and_column_in_order(tmp_path, toy_model):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f"id,reaction,Status\n007,{SUZUKI},=1+1\n8,C1CC>>C,-5\n9,,\n10,{ACYLATION},ok\n")
    summary = ralign.suggest_for_table(source, output, top=2, model=toy_model)
    with output.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (summary.rows, summary.errors) == (4, 2)
    assert [row["id"] for row in rows] == ["007", "8", "9", "10"]
    assert [row["Status"] for row in rows] == ["'=1+1", "-5", "", "ok"]
    assert [row["ralign_status"] for row in rows] == ["ok", "error", "error", "ok"]
    assert "Reactant 1" in rows[1]["message"]
    alone = ralign.suggest_conditions(SUZUKI, 2, model=toy_model).suggestions
    assert [rows[0]["smiles_1"], rows[0]["smiles_2"]] == [each.smiles for each in alone]


def test_a_batch_on_several_cores_keeps_the_order(tmp_path, toy_model):
    (tmp_path / "in.csv").write_text("reaction\n" + f"{SUZUKI}\nC1CC>>C\n{ACYLATION}\n" * 210)
    ralign.suggest_for_table(tmp_path / "in.csv", tmp_path / "out.csv", top=1, model=toy_model)
    rows = [row[:4] for row in read_table(tmp_path / "out.csv").rows]
    assert [row[1] for row in rows[:3]] == ["ok", "error", "ok"]
    assert rows == rows[:3] * 210


def test_a_batch_never_overwrites_its_input(tmp_path):
    (tmp_path / "in.csv").write_text(SUZUKI)
    with pytest.raises(ralign.TableError, match="overwrite"):
        ralign.suggest_for_table(tmp_path / "in.csv", tmp_path / "." / "in.csv")
    assert (tmp_path / "in.csv").read_text() == SUZUKI


def test_a_row_is_answered_the_same_alone_and_in_a_batch(tmp_path):
    source = save_rows(tmp_path / "in.csv", [["reaction"], *([text] for text in EXAMPLES.values())])
    ralign.suggest_for_table(source, tmp_path / "out.xlsx")
    table = read_table(tmp_path / "out.xlsx")
    for row in (dict(zip(table.header, cells, strict=True)) for cells in table.rows):
        alone = ralign.suggest_conditions(row["reaction"]).to_dict()["suggestions"][:3]
        assert [float(row[f"probability_{k}"]) for k in (1, 2, 3)] == [each["probability"] for each in alone]
        assert row["conditions_1"] == "; ".join(part["name"] for part in alone[0]["components"])


def test_a_batch_of_yields_reads_each_rows_reagents(tmp_path):
    plate = "Brc1cccnc1.Cc1ccc(N)cc1>>Cc1ccc(Nc2cccnc2)cc1"
    rows = [["reaction", "Ligand", "Base"], [plate, "XPhos", "P2Et"], [SUZUKI, "PPh3", "K2CO3"], [plate, "?", ""]]
    ralign.suggest_for_table(save_rows(tmp_path / "in.csv", rows), tmp_path / "out.csv", task="yield")
    found = load_rows(tmp_path / "out.csv")
    assert [row["model"] for row in found] == ["Buchwald-Hartwig plate", "General yield", ""]
    assert found[0]["prediction"] == ralign.predict_yield(plate, ["XPhos", "P2Et"]).estimate.cells()[0]


def test_yields_are_the_same_alone_and_in_a_batch_of_several_models(tmp_path):
    plate = "Brc1cccnc1.Cc1ccc(N)cc1>>Cc1ccc(Nc2cccnc2)cc1"
    rows = [[plate, "P2Et"], [SUZUKI, ""], ["CCO", ""], [plate, "Cs2CO3"], [SUZUKI, "K2CO3"], [plate, "MTBD"]]
    table = save_rows(tmp_path / "t.csv", [["reaction", "base"], *rows])
    assert ralign.suggest_for_table(table, tmp_path / "o.csv", task="yield").errors == 1
    for row in filter(lambda row: row["status"] == "ok", load_rows(tmp_path / "o.csv")):
        alone = ralign.predict_yield(row["reaction"], {"base": row["base"]})
        assert [row["prediction"], row["low"], row["high"], row["model"]] == [
            *alone.estimate.cells(),
            alone.model.card.title,
        ]


def test_a_row_that_crashes_or_hangs_its_worker_costs_only_itself(monkeypatch):
    monkeypatch.setattr(runner, "SECONDS_PER_CALL", 2)
    chunks = [["a", "crash", "b"], ["hang"], ["bug", "c"], ["d"]]
    cells = [row for chunk in runner.answered(echo_or_fail, chunks, 2) for row in chunk]
    assert [text if status == "ok" else None for status, text in cells] == ["a", None, "b", None, None, "c", "d"]


def test_a_killed_batch_resumes_with_no_row_lost_or_doubled(tmp_path, toy_model):
    rows = [["id", "reaction"], *([i, [SUZUKI, ACYLATION, "C1CC"][i % 3]] for i in range(1500))]
    source, output, journal = (
        save_rows(tmp_path / "in.csv", rows),
        tmp_path / "out.csv",
        tmp_path / "out.csv.unfinished",
    )
    command = [sys.executable, "-m", "ralign", "batch", source, "-o", output, "--model", toy_model]
    with subprocess.Popen(command, cwd=ROOT) as process:
        while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 1):
            time.sleep(0.02)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert not output.exists()
    with journal.open("a") as file:
        file.write('[["ok", "half a li')
    reports = []
    ralign.suggest_for_table(source, output, model=toy_model, progress=lambda _, done, total: reports.append(done))
    found = load_rows(output)
    assert 0 < reports[0] < 1500
    assert [row.pop("id") for row in found] == list(map(str, range(1500)))
    assert found == found[:3] * 500
    assert not journal.exists()
    assert not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers)


def test_another_jobs_journal_is_not_resumed(tmp_path):
    Journal(tmp_path / "out.csv", "one job").add([["ok", "x"]])
    assert Journal(tmp_path / "out.csv", "one job").rows == 1
    assert Journal(tmp_path / "out.csv", "another").rows == 0


def test_a_dask_cluster_survives_a_killed_worker(tmp_path, toy_model):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        cells = []
        for chunk in runner.answered(slow_echo, ([str(i)] for i in range(40)), 1, cluster.scheduler_address):
            cells += chunk
            if len(cells) == 5:
                psutil.Process(cluster.workers[0].pid).kill()
        assert cells == [["ok", str(i)] for i in range(40)]
        source = save_rows(tmp_path / "in.csv", [["reaction"], [SUZUKI], ["C1CC"]])
        ralign.suggest_for_table(source, tmp_path / "out.csv", model=toy_model, scheduler=cluster.scheduler_address)
    first, second = load_rows(tmp_path / "out.csv")
    assert first["conditions_1"] == ralign.suggest_conditions(SUZUKI, model=toy_model).suggestions[0].names
    assert second["status"] == "error"


def test_the_cover_names_the_recipes_that_add_most_rows():
    cover = Cover()
    for suggestions in (["a", "b"], ["b", "a"], ["b"], ["c"], []):
        cover.add(suggestions)
    assert cover.best() == [("b", 3, 3), ("c", 1, 4)]
