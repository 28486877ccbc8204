import ast
import json
import re
import subprocess
import sys
import zipfile

import pytest

from ralign.paths import ROOT
from tests.helpers import SUZUKI


def test_conditions_as_json(run):
    code, out, _ = run("conditions", SUZUKI, "--top", 2, "--json", "--ban", "dioxane")
    answer = json.loads(out)
    assert code == 0
    assert {"reaction", "notes", "suggestions", "precedents"} <= answer.keys()
    assert len(answer["suggestions"]) == 2
    assert "[Pd" in answer["suggestions"][0]["components"][0]["smiles"]
    assert "dioxane" not in json.dumps(answer["suggestions"])


def test_conditions_as_text_with_a_report(run, tmp_path):
    code, out, _ = run("conditions", SUZUKI, "--report", tmp_path / "report.html")
    assert code == 0
    assert re.search(r"1\. +\d+% +Pd.* \(catalyst", out)
    assert "Suzuki coupling" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        ["conditions", "CCO"],
        ["conditions", "absent.rxn"],
        ["conditions", SUZUKI, "--device", "tpu"],
        ["conditions", SUZUKI, "--model", "absent"],
        ["batch", "absent.csv", "-o", "out.csv"],
        ["train", "conditions", "absent.csv", "-o", "model", "--width", "30"],
        ["condtions"],
        ["yield", SUZUKI, "--with", "unobtainium"],
        ["yield", SUZUKI, "--model", "conditions"],
        ["selectivity", SUZUKI],
        ["selectivity", "c1ccccc1", "--radical", "CF3"],
        ["explain", SUZUKI, "--layer", "9"],
        ["predict", "absent", "absent.csv", "-o", "out.csv"],
        ["next", "absent.csv", "-o", "out.csv"],
        ["plate", SUZUKI, "-o", "out.csv", "--wells", "7"],
        ["models", "delete", ".."],
    ],
)
def test_a_refusal_exits_2_with_only_stderr(run, arguments):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert err.strip()


def test_train_evaluate_and_batch(run, toy_table, tmp_path):
    model = tmp_path / "model"
    assert run("train", "conditions", toy_table, "-o", model, "--width", 16, "--passes", 1, "--no-fusion")[0] == 0
    code, out, _ = run("evaluate", model, toy_table, "--record")
    card = json.loads((model / "card.json").read_text())
    assert code == 0
    assert "most popular" in out
    assert (card["config"]["fusion"], list(card["evaluations"])) == (False, ["val", "test"])
    assert run("batch", toy_table, "-o", tmp_path / "out.tsv", "--model", model)[:2] == (0, "")
    assert len((tmp_path / "out.tsv").read_text("utf-8").splitlines()) == 49


def test_importing_the_package_and_the_cli_loads_nothing_heavy():
    check = "import sys, ralign.cli; print(*{'torch', 'rdkit', 'streamlit', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).strip() == ""


def test_the_parts_of_torch_geometric_that_are_held_back_still_load():
    check = (
        "import sys, ralign.nn.encoder, torch, torch_geometric as g;"
        "print('transformers' in sys.modules, g.datasets.QM9, torch._dynamo.OptimizedModule)"
    )
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).startswith("False <class")


def test_imports_go_one_way():
    allowed = {"chem": set(), "nn": {"chem"}, "predict": {"chem", "nn"}, "train": {"chem", "nn"}}
    plumbing = {path.stem for path in (ROOT / "ralign").glob("*.py")}
    for layer, below in allowed.items():
        for path in (ROOT / "ralign" / layer).glob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("ralign."):
                    assert node.module.split(".")[1] in {layer, *plumbing} | below, path


def test_the_wheel_answers_outside_the_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    with zipfile.ZipFile(next(iter(WheelBuilder(str(ROOT)).build(directory=str(tmp_path))))) as wheel:
        wheel.extractall(tmp_path)
    assert (tmp_path / "ralign/_bundle/app/.streamlit/config.toml").is_file()
    assert (tmp_path / "ralign/_bundle/pages/conditions.py").is_file()
    check = f"import ralign.paths as p; print(p.ROOT); import ralign; print(ralign.suggest_conditions({SUZUKI!r}))"
    out = subprocess.check_output([sys.executable, "-X", "utf8", "-c", check], cwd=tmp_path, encoding="utf-8")
    assert out.startswith(str(tmp_path.resolve()))
    assert "Pd(" in out


def test_the_python_examples_in_the_docs_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("README.md", "docs/python.md"):
        for example in re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL):
            exec(example, {})
        assert "Pd" in capsys.readouterr().out, name
