"""Times the CLI and Python against stock RXNMapper: python -m benchmarks.library_speed UNMAPPED_TABLE [ROWS]"""

import subprocess
import sys
import tempfile
import time
import warnings
from itertools import cycle, islice
from pathlib import Path

import psutil

import ralign
from ralign.chem.parser import parse_reaction
from ralign.chem.tables import read_table, write_table
from ralign.chem.understanding import understand
from ralign.nn.features import featurise
from ralign.nn.fingerprints import fingerprints_of
from ralign.predict.conditions import advisor

SAMPLE = 500


def run_cli(*arguments):
    """Seconds, and the peak memory of the whole process tree in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "ralign", *map(str, arguments)], stdout=subprocess.DEVNULL)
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


def main(path, rows="3000"):
    table = read_table(Path(path))
    reactions = list(islice(cycle(table.column(table.reaction_column())), int(rows)))
    print(f"ralign --help: {run_cli('--help')[0]:.2f} s")
    print(f"ralign conditions, cold: {run_cli('conditions', reactions[0])[0]:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder, "in.csv"), ["reaction"], ([text] for text in reactions))
        seconds, memory = run_cli("batch", Path(folder, "in.csv"), "-o", Path(folder, "out.csv"))
    rate = len(reactions) / seconds
    print(f"ralign batch, {len(reactions):,} rows: {rate:.0f} a second with start-up, {memory:.1f} GB")

    sample = sorted(reactions[:: max(1, len(reactions) // SAMPLE)], key=len)
    stock_rate, maps = stock_maps(sample)
    print(f"Stock RXNMapper, mapping only: {stock_rate:.0f} a second; the batch is {rate / stock_rate:.1f} times that")
    pairs = [(mapped_or_none(text), mapped_or_none(theirs)) for text, theirs in zip(sample, maps, strict=True)]
    same = sum(bool(ours and theirs) and ours.signature == theirs.signature for ours, theirs in pairs)
    print(f"Same change as stock RXNMapper: {same} of {len(pairs)}")

    alignments, index = [ours for ours, _ in pairs if ours], advisor().model.precedents
    start = time.perf_counter()
    index.search(fingerprints_of(featurise(alignments)))
    print(
        f"Precedent search in {len(index):,} rows: {1000 * (time.perf_counter() - start) / len(alignments):.1f} ms each"
    )
    answerable = [text for text, (ours, _) in zip(sample, pairs, strict=True) if ours]
    start = time.perf_counter()
    for text in answerable:
        ralign.suggest_conditions(text)
    print(f"suggest_conditions, warm: {1000 * (time.perf_counter() - start) / len(answerable):.0f} ms each")


if __name__ == "__main__":
    main(*sys.argv[1:])
