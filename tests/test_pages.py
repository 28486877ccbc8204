"""While a page reruns, its old answer can stand beside the new one for a moment: hence `.first`."""

import os
import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.browser import choose, download, draw, editor_of, paste, served_app, upload, visit
from tests.helpers import EXAMPLES, SUZUKI, load_rows, save_rows


def test_yield_shows_a_plate_model_and_falls_back_outside_its_domain(server, tab):
    page = tab(f"{server[0]}/yields")
    card = page.locator(".ra-yield").first
    expect(card).to_contain_text("Buchwald-Hartwig plate")
    best = card.locator(".ra-number").inner_text()
    choose(page, "base", "P2Et")
    expect(card.locator(".ra-number")).not_to_have_text(best)
    expect(page.locator(".ra-precedent").first).to_contain_text("in this very well")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("AdBrettPhos")
    expect(page.locator(".ra-attention img")).to_have_count(2)
    paste(page, EXAMPLES["Buchwald-Hartwig"])
    expect(card).to_contain_text("General yield")
    expect(page.get_by_text("covers p-toluidine")).to_be_visible()


def test_sites_are_listed_and_drawn(server, tab):
    page = tab(f"{server[0]}/sites")
    expect(page.locator(".ra-table tr")).to_have_count(5)
    before = page.locator(".ra-sites img").get_attribute("src")
    choose(page, "Radical", "tert-butyl radical")
    expect(page.locator(".ra-sites img").first).not_to_have_attribute("src", before)
    paste(page, "CCO")
    expect(page.locator(".ra-error").first).to_contain_text("Draw one heteroarene")


def test_catalysts_are_ranked(server, tab):
    page = tab(f"{server[0]}/enantioselectivity")
    expect(page.locator(".ra-table tr")).to_have_count(44)
    expect(page.get_by_text("catalyst hand")).to_be_visible()
    choose(page, "Catalyst", "BINOL-PA 4-tolyl")
    expect(page.locator(".ra-catalyst").first).to_contain_text("4-tolyl")


def test_a_starting_editor_leaves_the_keyboard_where_it_is(server, tab):
    page, held = tab("about:blank"), []
    page.route(re.compile(r"ketcher.*chunk\.js"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"ketcher.*chunk\.js")):
        page.goto(server[0])
    box = page.locator("[data-testid=stForm] textarea")
    box.fill("CCO>>")
    page.unroute_all()
    editor_of(page)
    page.wait_for_timeout(500)
    page.keyboard.type("CC=O")
    expect(box).to_have_value("CCO>>CC=O")


def test_the_editor_shows_all_of_a_wide_reaction(server, tab):
    editor = editor_of(tab(f"{server[0]}/yields"))
    expect(editor.locator("svg text", has_text="Br").first).to_be_in_viewport(ratio=1)


def test_attention_follows_the_reaction_and_its_controls_act(server, tab):
    page = tab(f"{server[0]}/?reaction={quote(EXAMPLES['Nitro reduction, aryl bromide'])}")
    expect(page.locator(".ra-approach").first).to_be_visible()
    visit(page, "Attention")
    expect(page.locator(".ra-table").first).to_contain_text("nitro (reactant)")
    picture = page.locator(".ra-attention img").last
    for label, option in (("Decoder layer", "2"), ("Head", "7 (other)"), ("Model", "Yield")):
        before = picture.get_attribute("src")
        choose(page, label, option)
        expect(picture).not_to_have_attribute("src", before)
    choose(page, "Model", "Reagent library")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("SnCl2")
    choose(page, "Replace by hydrogen", "aryl bromide")
    expect(page.locator(".ra-test").last).to_contain_text("Pd/C")
    expect(page.locator(".ra-test").first).not_to_contain_text("Pd/C")
    assert download(page, "PNG").startswith(b"\x89PNG")
    assert b"centre_heads" in download(page, "Weights as CSV")


def test_the_3d_view_draws_with_its_script_and_says_so_without(server, tab):
    page = tab(f"{server[0]}/attention")
    page.get_by_text("Show a conformer").click()
    frame = page.frame_locator("iframe[srcdoc]")
    if os.environ.get("RALIGN_3DMOL"):
        expect(frame.locator("canvas")).to_be_visible()
    else:
        expect(frame.locator("body")).to_contain_text("could not start")


def test_embeddings_and_the_map(server, tab):
    page = tab(f"{server[0]}/embeddings")
    plots = page.locator(".js-plotly-plot")
    expect(plots.first).to_contain_text("Non-aligned encoder, layer 3")
    page.get_by_role("radio", name="Element").click()
    expect(plots.first.locator(".legend")).to_contain_text("Br")
    page.get_by_role("slider").press("ArrowLeft")
    expect(plots.first).to_contain_text("Aligned encoder, layer 2")
    point = plots.first.locator(".scatterlayer .point").first
    by_pca = point.get_attribute("transform")
    page.get_by_text("UMAP in place of PCA").click()
    expect(point).not_to_have_attribute("transform", by_pca, timeout=180_000)
    expect(plots.last).to_contain_text("your reaction")
    plots.last.scroll_into_view_if_needed()
    x, y = plots.last.evaluate(
        """plot => {
            const {xaxis, yaxis} = plot._fullLayout, trace = plot._fullData[1], box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(trace.x[0]), box.y + yaxis._offset + yaxis.l2p(trace.y[0])];
        }"""
    )
    page.mouse.move(x, y, steps=5)
    expect(plots.last.locator(".hovertext")).to_be_visible()
    page.mouse.click(x, y)
    expect(page.get_by_text("The selected point")).to_be_visible()


def test_a_batch_asks_survives_a_click_elsewhere_and_opens_a_row(server, tab, tmp_path):
    rows = [["id", "step 1", "step 2"], ["007", SUZUKI, EXAMPLES["Boc removal"]], ["8", SUZUKI, "C1CC>>C"]]
    page = tab(f"{server[0]}/batch")
    upload(page, save_rows(tmp_path / "plan.csv", rows))
    choose(page, "Where is the reaction?", "step 2")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    visit(page, "My data")
    expect(page.get_by_role("tab", name="My models")).to_be_visible()
    visit(page, "Batch")
    expect(page.get_by_text("1 of 2 rows answered")).to_be_visible()
    (tmp_path / "out.csv").write_bytes(download(page, "Download CSV"))
    assert [(row["id"], row["status"]) for row in load_rows(tmp_path / "out.csv")] == [("007", "ok"), ("8", "error")]
    assert download(page, "Download XLSX").startswith(b"PK")
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 75})
    page.get_by_role("button", name="Open the full answer").click()
    expect(page.locator(".ra-reaction").first).to_contain_text("Boc removal")


def test_a_cancelled_batch_keeps_its_finished_rows(server, tab, tmp_path):
    page = tab(f"{server[0]}/batch")
    upload(page, save_rows(tmp_path / "long.csv", [["reaction"], *[[SUZUKI]] * 20_000]))
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text(re.compile(r"about .* left"))).to_be_visible(timeout=60_000)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text(re.compile(r"^[1-9][\d,]* of 20,000 rows answered"))).to_be_visible()
    expect(page.get_by_text("its finished rows are kept")).to_be_visible()


def test_from_a_drawing_through_two_plates_to_a_model_that_outlives_the_app(tab, tmp_path, lab_home):
    def filled(content, name):
        (tmp_path / name).write_bytes(content)
        rows = load_rows(tmp_path / name)
        for row in rows:
            row["yield"] = f"{20 + 40 * ('dppf' in row['catalyst']) + 30 * (row['base'] == 'K2CO3')}%"
        return save_rows(tmp_path / name, [list(rows[0]), *(row.values() for row in rows)]), rows

    with served_app(home=lab_home) as (url, _):
        page = tab(url)
        draw(page, SUZUKI)
        expect(page.get_by_text("Answer for your drawing")).to_be_visible()
        visit(page, "Next plate")
        expect(page.locator(".ra-well")).to_have_count(24)
        first, rows = filled(download(page, "Download the plate"), "first.csv")
        page.get_by_role("radio", name="From results").click()
        expect(page.locator(".ra-well")).to_have_count(0)
        upload(page, first)
        expect(page.locator(".ra-well").first).to_contain_text("%")
        _, more = filled(download(page, "Download the plate"), "second.csv")
        assert len({(row["catalyst"], row["base"], row["solvent"]) for row in rows + more}) == 48

        both = [list(rows[0]), *([row[title] for title in rows[0]] for row in rows + more)]
        visit(page, "My data")
        expect(page.get_by_role("tab", name="My models")).to_be_visible()
        upload(page, save_rows(tmp_path / "bench.csv", both))
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator(".js-plotly-plot").first).to_contain_text("training loss")
        expect(page.locator(".ra-model-report").first).to_contain_text("Fingerprint model", timeout=180_000)
        page.get_by_role("tab", name="My precedents").click()
        upload(page, tmp_path / "bench.csv")
        page.get_by_role("button", name="Add to my precedents").click()
        expect(page.get_by_text("48 reactions")).to_be_visible()
        page.close()
    with served_app(home=lab_home) as (url, _):
        page = tab(f"{url}/yields?reaction={quote(SUZUKI)}")
        choose(page, "Model", "Mine: bench")
        expect(page.locator(".ra-yield").first).to_contain_text(
            re.compile(r"[89]\d%.*Model: bench\. Inside.*dppf.*K2CO3")
        )
        visit(page, "Conditions")
        expect(page.locator(".ra-precedent").first).to_contain_text("Your lab")
        visit(page, "My data")
        page.get_by_role("tab", name="My models").click()
        choose(page, "Stored models", "bench")
        assert download(page, "Export").startswith(b"PK")
        page.get_by_role("button", name="Delete").first.click()
        page.get_by_role("button", name="Yes, delete it for good").click()
        expect(page.get_by_placeholder("0 stored")).to_be_visible()
        page.close()
