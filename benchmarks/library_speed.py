"""Times the CLI and Python against stock RXNMapper, or with ROWS only batches of those sizes.

python -m benchmarks.library_speed UNMAPPED_TABLE [ROWS ...]
"""

import subprocess
import sys
import tempfile
import time
import warnings
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

import ralign
from ralign.chem.parser import parse_reaction
from ralign.chem.table_output import write_table
from ralign.chem.tables import read_table
from ralign.chem.understanding import understand
from ralign.nn.features import featurise
from ralign.nn.fingerprints import fingerprints_of
from ralign.predict.conditions import advisor

SAMPLE = 500
ROUNDS = 5
SMALL = "Brc1cccnc1.Cc1ccc(N)cc1>>Cc1ccc(Nc2cccnc2)cc1"
PEPTIDE = "N[C@@H](Cc1ccccc1)C(=O)" * 30 + "O"
LARGE = f"CC(=O)Cl.{PEPTIDE}>>CC(=O){PEPTIDE}"


def run_cli(*arguments):
    """Seconds, and the peak memory of the whole process tree in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "ralign", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while True:
        try:
            code = process.wait(0.25)
            break
        except psutil.TimeoutExpired:
            peak = max(peak, sum(map(memory_of, [process, *process.children(recursive=True)])))
    if code:
        sys.exit(code)
    return time.perf_counter() - start, peak / 1e9


def memory_of(process):
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def mapped_or_none(text):
    try:
        return understand(parse_reaction(text)).alignment
    except ralign.ReactionError:
        return None


def stock_maps(reactions):
    """Reactions a second, in batches sorted by length, which is its fastest way; and its maps."""
    with warnings.catch_warnings(action="ignore"):
        from rxnmapper import RXNMapper
    mapper, start = RXNMapper(), time.perf_counter()
    batches = (reactions[i : i + 32] for i in range(0, len(reactions), 32))
    maps = [each["mapped_rxn"] for batch in batches for each in mapper.get_attention_guided_atom_maps(batch)]
    return len(maps) / (time.perf_counter() - start), maps


def batch_rate(reactions, rows, *options):
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder, "in.csv"), ["reaction"], ([text] for text in islice(cycle(reactions), rows)))
        seconds, memory = run_cli("batch", Path(folder, "in.csv"), "-o", Path(folder, "out.csv"), *options)
    print(
        f"ralign batch {' '.join(options)}, {rows:,} rows: {rows / seconds:.0f} a second, {memory:.2f} GB", flush=True
    )
    return rows / seconds


def time_commands():
    """Cold through the CLI, and warm through Python, for a small and a large molecule."""
    print(f"ralign --help: {run_cli('--help')[0]:.2f} s")
    for command, function, questions in (
        ("conditions", ralign.suggest_conditions, (SMALL, LARGE)),
        ("yield", ralign.predict_yield, (SMALL, LARGE)),
        ("explain", ralign.explain, (SMALL, LARGE)),
        ("selectivity", ralign.predict_selectivity, ("N#Cc1cccnc1.[CH3]", "O=C(/N=C/c1ccccc1)c1ccccc1.CCS")),
    ):
        cold, warm = [run_cli(command, text)[0] for text in questions], []
        for text in questions:
            function(text)
            start = time.perf_counter()
            function(text)
            warm.append(time.perf_counter() - start)
        print(f"ralign {command}: cold {cold[0]:.1f} and {cold[1]:.1f} s, warm {warm[0]:.2f} and {warm[1]:.2f} s")


def main(path, *sizes):
    everything = read_table(Path(path)).reactions()
    for rows in sizes:
        batch_rate(everything, int(rows))
    if sizes:
        return
    reactions = everything[:3000]
    sample = sorted(reactions[:: max(1, len(reactions) // SAMPLE)], key=len)
    rates, stock_rates = [], []
    for _ in range(ROUNDS):  # in turns, since a shared computer's speed drifts
        rates.append(batch_rate(reactions, len(reactions)))
        stock_rate, maps = stock_maps(sample)
        stock_rates.append(stock_rate)
        print(
            f"Stock RXNMapper, mapping only: {stock_rate:.1f} a second; the batch is {rates[-1] / stock_rate:.1f} times"
        )
    print(
        f"Medians: {median(rates):.0f} and {median(stock_rates):.1f}, {median(rates) / median(stock_rates):.1f} times"
    )
    batch_rate(reactions, 300, "--task", "yield")
    pairs = [(mapped_or_none(text), mapped_or_none(theirs)) for text, theirs in zip(sample, maps, strict=True)]
    same = sum(bool(ours and theirs) and ours.signature == theirs.signature for ours, theirs in pairs)
    print(f"Same change as stock RXNMapper: {same} of {len(pairs)}")

    alignments, index = [ours for ours, _ in pairs if ours], advisor().model.precedents
    start = time.perf_counter()
    index.search(fingerprints_of(featurise(alignments)))
    print(
        f"Precedent search in {len(index):,} rows: {1000 * (time.perf_counter() - start) / len(alignments):.1f} ms each"
    )
    time_commands()


if __name__ == "__main__":
    main(*sys.argv[1:])
