"""Times the app in a real browser, from a cold start to each kind of click: python -m benchmarks.app_speed"""

import statistics
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from ralign.chem.tables import read_table
from tests.browser import choose, chromium, paste, served_app, visit

PEPTIDE = "N[C@@H](Cc1ccccc1)C(=O)" * 30 + "O"
SECONDS_TO_READ = 4  # between clicks, so that the editor has started, as it would have for a person


@contextmanager
def timed_change(page, selector, attribute, seconds):
    """Time from the end of the block's setup until the element's content differs."""
    read = f"document.querySelector({selector!r})?.{attribute}"
    time.sleep(SECONDS_TO_READ)
    before = page.evaluate(read)
    start = time.perf_counter()
    yield
    page.wait_for_function(f"before => ![before, undefined].includes({read})", arg=before, polling=10, timeout=120_000)
    seconds.append(time.perf_counter() - start)


def report(name, seconds):
    print(f"{name:<44} median {statistics.median(seconds):5.2f} s, slowest {max(seconds):5.2f} s")


def time_other_pages(page):
    """Each page's first visit, and then each kind of control."""
    plate, large = "Clc1ccccn1.Cc1ccc(N)cc1>>Cc1ccc(Nc2ccccn2)cc1", f"{PEPTIDE}>>CC(=O){PEPTIDE}"
    steps = [
        ("Yield: first visit", ".ra-yield", lambda: visit(page, "Yield")),
        ("Yield: a plate reaction", ".ra-yield", lambda: paste(page, plate)),
        ("Yield: another base", ".ra-yield", lambda: choose(page, "base", "P2Et")),
        ("Yield: peptide", ".ra-yield", lambda: paste(page, large)),
        ("Attention: first visit, peptide", ".ra-table", lambda: visit(page, "Attention")),
        ("Attention: a reaction", ".ra-table", lambda: paste(page, plate)),
        ("Attention: a layer", ".ra-attention", lambda: choose(page, "Decoder layer", "2")),
        ("Attention: the 3D view", "iframe[srcdoc]", lambda: page.get_by_text("Show a conformer").click()),
        ("Attention: another model", ".ra-table", lambda: choose(page, "Model", "Yield")),
        ("Embeddings: first visit", ".ra-precedent", lambda: visit(page, "Embeddings")),
        ("Embeddings: colour", ".legend", lambda: page.get_by_role("radio", name="Element").click()),
        ("Embeddings: layer", ".annotation", lambda: page.get_by_role("slider").press("ArrowLeft")),
        ("Embeddings: UMAP's first use", ".scatterlayer", lambda: page.get_by_text("UMAP in place").click()),
        ("Embeddings: a reaction, by UMAP", ".scatterlayer", lambda: paste(page, plate.replace("Clc", "Brc"))),
        ("Embeddings: back to PCA", ".scatterlayer", lambda: page.get_by_text("UMAP in place").click()),
        ("Embeddings: peptide", ".ra-precedent", lambda: paste(page, large)),
        ("Next plate: first visit, peptide", ".ra-plate", lambda: visit(page, "Next plate")),
        ("Next plate: a reaction", ".ra-plate", lambda: paste(page, plate)),
        ("Sites: first visit", ".ra-sites", lambda: visit(page, "Site selectivity")),
        ("Sites: an arene", ".ra-sites", lambda: paste(page, "COc1cccnc1")),
        ("Sites: a radical", ".ra-sites", lambda: choose(page, "Radical", "phenyl radical")),
        ("Enantioselectivity: first visit", ".ra-catalyst", lambda: visit(page, "Enantioselectivity")),
        ("Enantioselectivity: a pair", ".ra-catalyst", lambda: paste(page, "O=C(/N=C/c1ccccc1)c1ccccc1.CCS")),
    ]
    for name, selector, act in steps:
        seconds = []
        with timed_change(page, selector, "outerHTML", seconds):
            act()
        report(name, seconds)


def main():
    reactions = read_table(Path(__file__).with_name("medchem.tsv")).column(1)[::10]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1500, "height": 1100})
        start = time.perf_counter()
        with served_app() as (url, server):
            page.goto(url, wait_until="commit")
            for name, selector in (("Cold: page drawn", "textarea"), ("Cold: example answered", ".ra-approach")):
                page.wait_for_function(f"document.querySelector({selector!r})", polling=10)
                report(name, [time.perf_counter() - start])
            page.frame_locator('iframe[title*="ketcher"]').locator("svg text", has_text="Br").first.wait_for()
            report("Cold: editor ready", [time.perf_counter() - start])

            for name, texts in (("New reaction", reactions), ("30-residue peptide", [f"{PEPTIDE}>>CC(=O){PEPTIDE}"])):
                seconds = []
                for text in texts:
                    with timed_change(page, ".ra-precedents", "innerHTML", seconds):
                        paste(page, text)
                report(f"{name}, with precedents", seconds)
            seconds = []
            for name in ("Sonogashira", "Amide coupling"):
                with timed_change(page, ".ra-precedents", "innerHTML", seconds):
                    page.get_by_text(name, exact=True).click()
            report("Example", seconds)
            seconds = []
            for place in (1, 0):
                with timed_change(page, ".ra-attention", "innerHTML", seconds):
                    page.get_by_test_id("stButtonGroup").last.locator("button").nth(place).click()
            report("Attention of another component", seconds)
            seconds = []
            with timed_change(page, ".ra-approach", "innerHTML", seconds):
                page.get_by_text("Prefer greener solvents").click()
            report("Constraint", seconds)
            time_other_pages(page)
            print(f"Server memory: {psutil.Process(server.pid).memory_info().rss / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
