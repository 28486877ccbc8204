"""While a page reruns, its old answer can stand beside the new one for a moment: hence `.first`."""

import re
from pathlib import Path
from urllib.parse import quote

import psutil
import pytest
from playwright.sync_api import expect

import ralign
from tests.browser import choose, draw, editor_of, paste
from tests.helpers import ACYLATION, EXAMPLES


@pytest.fixture
def page(server, tab):
    page = tab(server[0])
    expect(page.locator(".ra-precedent").first).to_be_visible()
    return page


def test_it_opens_on_a_worked_example_and_listens_only_on_loopback(page, server):
    expect(page.get_by_text("Answer for the example “Suzuki coupling”")).to_be_visible()
    expect(page.locator(".ra-approach").first).to_contain_text("Pd")
    expect(page.get_by_test_id("stSidebar").get_by_label("Runs on")).to_have_value(re.compile("CPU|CUDA|MPS"))
    connections = psutil.Process(server[1].pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_reaction_drawn_by_mouse_gets_a_palladium_catalyst_by_name(server, tab):
    page = tab(f"{server[0]}/?reaction=CCBr>>CCO")  # small enough to leave the zoom, and so the points below, alone
    editor = editor_of(page)
    editor.get_by_role("button", name="Reset").click()
    expect(editor.locator("svg text", has_text="Br")).to_have_count(0)
    box = page.locator('iframe[title*="ketcher"]').bounding_box()

    def use(tool, *points):
        editor.locator(f'button[title^="{tool}"]:visible').first.click()
        for x, y in points:
            page.mouse.move(box["x"] + x, box["y"] + y, steps=3)
            page.mouse.click(box["x"] + x, box["y"] + y)

    # Cyclohexene to cyclohexane: a click on a single bond makes it double.
    use("Cyclohexane", (160, 200), (480, 200))
    use("Single Bond", (195, 200))
    editor.locator('button[title^="Arrow Open Angle"]:visible').first.click()
    page.mouse.move(box["x"] + 270, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 370, box["y"] + 200, steps=5)
    page.mouse.up()
    expect(page.get_by_text("Answer for the reaction in the link")).to_be_visible()
    editor.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Answer for your drawing")).to_be_visible()
    expect(page.locator(".ra-reaction code").first).to_have_text("C1=CCCCC1>>C1CCCCC1")
    expect(page.locator(".ra-approach .ra-component", has_text="Pd/C").first).to_be_visible()


def test_a_bad_drawing_gets_a_sentence_and_stays(page):
    editor = draw(page, "ICCCO")
    expect(page.locator(".ra-error").first).to_contain_text("no reaction arrow")
    expect(editor.locator("svg text", has_text=re.compile("^I$")).first).to_be_visible()
    page.get_by_text("Boc removal", exact=True).click()
    expect(page.locator(".ra-reaction").first).to_contain_text("Boc removal")


def test_bad_text_is_named_kept_and_shown_as_text(page):
    text = "CCO.![x](//127.0.0.2/x)<b>>CC=O"
    paste(page, text)
    expect(page.locator(".ra-error").first).to_contain_text("Reactant 2 (![x](//127)")
    expect(page.get_by_label("Reaction SMILES or RXN text")).to_have_value(text)
    editor_of(page)


def test_choosing_a_component_repaints_the_attention(page):
    pictures = page.locator(".ra-attention img")
    expect(pictures).to_have_count(2)
    before = pictures.last.get_attribute("src")
    page.get_by_test_id("stButtonGroup").last.locator("button").last.click()
    expect(pictures.last).not_to_have_attribute("src", before)


def test_constraints_act_and_the_url_restores_everything(page):
    paste(page, EXAMPLES["Nitro reduction"])
    expect(page.locator(".ra-approach h4", has_text="Pd/C").first).to_be_visible()
    page.get_by_label("Must not use").fill("palladium")
    page.get_by_role("option", name="palladium", exact=True).click()
    expect(page.locator(".ra-approach h4", has_text="Pd")).to_have_count(0)
    page.reload()
    expect(page.get_by_text("Answer for the reaction in the link")).to_be_visible()
    expect(page.locator(".ra-reaction").first).to_contain_text("Nitro reduction")
    expect(page.locator(".ra-approach").first).not_to_contain_text("Pd")


def test_a_stock_list_is_uploaded_and_a_report_downloaded(page):
    paste(page, ACYLATION)
    expect(page.locator(".ra-reaction").first).to_contain_text("N-acylation")
    shelf = {"name": "shelf.txt", "mimeType": "text/plain", "buffer": b"NMM\nMeCN\n"}
    page.locator("input[type=file]").set_input_files(shelf)
    expect(page.locator(".ra-approach h4").first).to_have_text("NMM")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    assert "<h4>NMM</h4>" in Path(download.value.path()).read_text("utf-8")


def test_free_generation_is_a_second_model(page):
    choose(page, "Model", "Free generation")
    expect(page.get_by_text("It imitates raw patent records")).to_be_visible()
    expect(page.locator(".ra-approach").first).to_contain_text("Expected yield")


def test_five_tabs_at_once_each_get_their_own_answer(server, tab):
    names = ["Sonogashira", "Boc removal", "Nitro reduction", "Amide coupling", "Reductive amination"]
    pages = [tab(f"{server[0]}/?reaction={quote(EXAMPLES[name])}") for name in names]
    for page, name in zip(pages, names, strict=True):
        expect(page.locator(".ra-reaction").first).to_contain_text(name, timeout=60_000)
        first = ralign.suggest_conditions(EXAMPLES[name]).suggestions[0]
        expect(page.locator(".ra-suggestion").first.locator(".ra-component b")).to_have_text(first.names.split("; "))
