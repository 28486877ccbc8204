import datetime
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit.Chem.rdChemReactions import ReactionFromSmiles, ReactionToRxnBlock

import ralign
from ralign.chem.cells import SUFFIXES
from ralign.chem.parser import parse_reaction, read_reaction
from ralign.chem.table_output import write_table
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
    assert table.reaction_columns().places == (1,)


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


def test_an_accent_late_in_a_long_file_is_read(tmp_path):
    for encoding in ("cp1252", "utf-8", "utf-16"):
        (tmp_path / "long.csv").write_text("reaction,note\n" + f"{SUZUKI},x\n" * 9000 + f"{SUZUKI},25 °C\n", encoding)
        assert read_table(tmp_path / "long.csv").rows[-1] == [SUZUKI, "25 °C"]


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("Data")
    for row in (["Monday"], [], ["id", "reaction", "yield", "day"], [7, SUZUKI, 0.85, datetime.datetime(2026, 3, 1)]):
        sheet.append(row)
    sheet["A4"].number_format, sheet["C4"].number_format = "000", "0%"
    book.save(tmp_path / "book.XLSX")
    assert read_table(tmp_path / "book.XLSX").rows == [["007", SUZUKI, "85%", "2026-03-01"]]


def test_text_stays_text_in_a_written_workbook(tmp_path):
    write_table(tmp_path / "out.xlsx", ["a", "b", "c", "d"], [["=1+1", "007", "0.25", "1.50"]])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("007", "s"), (0.25, "n"), ("1.50", "s")]


@pytest.mark.parametrize("titles", ["Reactant 1;Reactant 2;Product", "SM_A;SM_B;product SMILES"])
def test_reactant_and_product_columns_make_the_reaction(tmp_path, titles):
    rows = "1;CC(=O)Cl;NCc1ccccc1;CC(=O)NCc1ccccc1\n2;OCC;;O=CC\n"
    (tmp_path / "table.csv").write_text(f"Library 4\nid;{titles}\n{rows}")
    assert read_table(tmp_path / "table.csv").reactions() == [ACYLATION, "OCC>>O=CC"]


def test_structures_under_other_titles_are_asked_about(tmp_path):
    (tmp_path / "table.csv").write_text("acid,amine,product\nCC(=O)Cl,NCc1ccccc1,CC(=O)NCc1ccccc1\n")
    table = read_table(tmp_path / "table.csv")
    with pytest.raises(ralign.TableError, match=r"acid\+amine>>product"):
        table.reactions()
    assert table.reactions("acid+amine>>product") == [ACYLATION]


def test_an_rdf_gives_each_record_with_its_fields(tmp_path):
    blocks = [ReactionToRxnBlock(ReactionFromSmiles(text)) for text in (ACYLATION, "OCC>>O=CC")]
    fields = ["$DTYPE YIELD\n$DATUM 91\n", "$DTYPE NOTE\n$DATUM at 25 °C\n$DTYPE YIELD\n$DATUM 78\n"]
    records = "".join(f"$RFMT $RIREG 1\n{block}{more}" for block, more in zip(blocks, fields, strict=True))
    (tmp_path / "two.rdf").write_text(f"$RDFILE 1\n$DATM x\n{records}", "utf-8-sig", newline="\r\n")
    table = read_table(tmp_path / "two.rdf")
    assert table.header == ["reaction", "YIELD", "NOTE"]
    assert [row[1:] for row in table.rows] == [["91", ""], ["78", "at 25 °C"]]
    assert parse_reaction(table.reactions()[0]) == parse_reaction(ACYLATION)
    with pytest.raises(ralign.ReactionError, match="holds 2 reactions"):
        read_reaction(tmp_path / "two.rdf")


def test_a_chemdraw_reaction_is_read(tmp_path):
    def ethanol(first, x, order):
        atoms = [
            f'<n id="{first + i}" p="{x + 14 * i} {i % 2 * 8}" Element="{z}"/>' for i, z in enumerate((6, 6, 8), 1)
        ]
        bonds = "".join(
            f'<b id="{first + i + 4}" B="{first + i}" E="{first + i + 1}" Order="{n}"/>'
            for i, n in ((1, 1), (2, order))
        )
        return f'<fragment id="{first}">{"".join(atoms)}{bonds}</fragment>'

    step = '<scheme id="40"><step id="41" ReactionStepReactants="10" ReactionStepProducts="20"/></scheme>'
    page = f'<page id="1">{ethanol(10, 50, 1)}{ethanol(20, 250, 2)}{step}</page>'
    (tmp_path / "one.cdxml").write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<CDXML BondLength="14.4">{page}</CDXML>'
    )
    assert read_reaction(str(tmp_path / "one.cdxml")) == parse_reaction("CCO>>CC=O")


@given(
    st.sampled_from(SUFFIXES), st.binary(max_size=200) | st.text(',;"\n\r\t>$C reaction', max_size=80).map(str.encode)
)
def test_no_file_ends_in_a_traceback(tmp_path_factory, suffix, content):
    path = tmp_path_factory.getbasetemp() / f"anything.{suffix}"
    path.write_bytes(content)
    with suppress(ralign.TableError):
        table = read_table(path)
        assert {len(row) for row in table.rows} <= {len(table.header)}
        assert len(table.reactions()) == len(table.rows)
