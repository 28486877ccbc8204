import csv
import os
import re
import sys

import pytest
import torch
from hypothesis import settings

import ralign
from ralign.cli import main
from tests.browser import CHROMIUM, chromium, served_app
from tests.helpers import plate_rows, save_rows, toy_rows

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def lab_home(tmp_path, monkeypatch):
    """No test sees or changes what the developer has stored."""
    monkeypatch.setenv("RALIGN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def toy_table(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "records.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["reaction", "agents", "split", "yield"], *toy_rows()])
    return path


@pytest.fixture(scope="session")
def toy_settings():
    return {
        "config": ralign.NetworkConfig(width=32, encoder_layers=2, decoder_layers=1, heads=4),
        "schedule": ralign.Schedule(passes=6, batch_size=8, learning_rate=0.01),
        "device": "cpu",
    }


@pytest.fixture(scope="session")
def toy_model(toy_table, toy_settings):
    folder = toy_table.parent / "model"
    ralign.train_conditions(toy_table, folder, **toy_settings)
    return folder


@pytest.fixture(scope="session")
def toy_plate(tmp_path_factory):
    return save_rows(tmp_path_factory.mktemp("plate") / "plate.csv", plate_rows())


@pytest.fixture(scope="session")
def toy_recipe():
    config = ralign.NetworkConfig(width=16, encoder_layers=1, decoder_layers=1, heads=2, edge_width=4)
    return ralign.Recipe(config=config, networks=2, passes=6, learning_rate=0.01)


@pytest.fixture(scope="session")
def toy_yield_model(toy_plate, toy_recipe):
    ralign.train_regression(toy_plate, toy_plate.parent / "model", recipe=toy_recipe)
    return toy_plate.parent / "model"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ralign", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return exit_info.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with served_app(home=tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def tab(browser):
    """Opens an address in a new browser tab. No request may leave the computer, and no page may show a traceback."""
    context, outside = browser.new_context(viewport={"width": 1500, "height": 1100}), []
    context.route(
        re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: (outside.append(route.request.url), route.abort())
    )

    def tab(url):
        page = context.new_page()
        page.goto(url)
        return page

    yield tab
    failures = sum(page.get_by_test_id("stException").count() for page in context.pages)
    context.close()
    assert not failures
    assert all(url.endswith("3Dmol-min.js") for url in outside)
