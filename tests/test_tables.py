import csv

import pytest

import ralign
from ralign.chem.tables import read_table
from ralign.predict.constraints import read_stock
from tests.helpers import ACYLATION, SUZUKI

ROWS = [["007", ACYLATION, "café"], ["8", "", "NA"], ["9", SUZUKI, "µ"]]


def saved(delimiter=",", header=("id", "reaction", "remark"), above="", ending="\n"):
    return above + ending.join(delimiter.join(row) for row in [header, *ROWS]) + ending


@pytest.mark.parametrize(
    "content",
    [
        saved().encode(),
        saved("\t").encode("utf-16"),
        saved(";", ending="\r\n").encode("utf-8-sig"),
        saved(";").encode("cp1252"),
        saved(ending="\n,,\n\n").encode(),
        saved(header=("ID", " Reaction SMILES", "Reaction time")).encode(),
        saved(above="Reactions for Monday, bench 4\n\n").encode(),
        saved("\t", header=("a", "b", "c"), above="Plan\n").encode(),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "table.csv").write_bytes(content)
    table = read_table(tmp_path / "table.csv")
    assert table.rows == ROWS
    assert table.reaction_column() == 1


def test_a_bare_list_loses_no_row(tmp_path):
    (tmp_path / "list.txt").write_text(f"{ACYLATION}\nCCO>MnO2, DCM>CC=O\n")
    assert read_table(tmp_path / "list.txt").rows == [[ACYLATION], ["CCO>MnO2, DCM>CC=O"]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f"step 1,step 2\n{ACYLATION},{SUZUKI}\n", "step 1, step 2"),
        ("a,b\n1,2\n", "No column"),
        (f'reaction,remark\n{ACYLATION},"open\n{SUZUKI},x\n', "quotation mark"),
        ("\n\n", "empty"),
        ("PK\x03\x04\x00\x00", "not a text table"),
    ],
)
def test_an_unusable_table_is_refused_with_its_cause(tmp_path, content, words):
    (tmp_path / "table.csv").write_text(content)
    with pytest.raises(ralign.TableError, match=words):
        ralign.suggest_for_table(tmp_path / "table.csv", tmp_path / "out.csv")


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
    (tmp_path / "in.csv").write_text(saved())
    with pytest.raises(ralign.TableError, match="overwrite"):
        ralign.suggest_for_table(tmp_path / "in.csv", tmp_path / "." / "in.csv")
    assert (tmp_path / "in.csv").read_text() == saved()


@pytest.mark.parametrize(
    "content",
    [
        "K2CO3\n1,4-dioxane\nPd(OAc)2\nunobtainium\n",
        "Our shelf\n\nShelf;Name\nB;potassium carbonate, anhydrous\nB;Dioxane (dry)\nC;pd(oac)2\nC;unobtainium\n",
        "smiles,amount\n[K+].[K+].[O-]C([O-])=O,1\nO1CCOCC1,2\nCC(=O)O[Pd]OC(C)=O,3\nunobtainium,4\n",
    ],
)
def test_stock_lists_as_people_keep_them(content):
    stock = read_stock(content.encode())
    assert {substance.name for substance in stock.substances} == {"K2CO3", "dioxane", "Pd(OAc)2"}
    assert stock.unknown[-1] == "unobtainium"
