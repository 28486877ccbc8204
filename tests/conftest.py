import csv

import pytest
import torch
from hypothesis import settings

import ralign
from tests.helpers import toy_rows

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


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
