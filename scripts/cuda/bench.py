#!/usr/bin/env python3
"""Runs `tandem bench`, then the same work in CUDA, and prints Tandem's shares of CUDA's speed.

    scripts/cuda/bench.py [flags of tandem bench]

It needs an NVIDIA GPU, PyTorch and CuPy, and nvcc for CUB's rows. TANDEM names the command; by
default it is the tandem on the PATH. A wrong result on either side, or a row that fails, makes the status 1.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

sys.dont_write_bytecode = True

GROUPS = ("textbook", "shape", "array")

Record = dict[str, Any]  # a report or a row, as in tandem bench --json
Key = tuple[str, tuple[int, ...]]  # a problem's kind and shape
Results = dict[Key, tuple[str, float]]


def run_tandem(flags: list[str], folder: Path) -> tuple[list[Record], bool]:
    """Return the reports, and whether every row was right. The command says why one was not."""
    command = [os.environ.get("TANDEM", "tandem"), "bench", *flags, "--json", "--export", str(folder)]
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        return json.loads(done.stdout), done.returncode == 0
    except OSError as error:
        raise SystemExit(f"cannot run {command[0]}: {error.strerror}; set TANDEM to the command") from None
    except json.JSONDecodeError:  # help, or a wrong flag
        print(done.stdout, end="")
        raise SystemExit(done.returncode) from None


def timed(call: Callable[[], object], calls: int, wait: Callable[[], None], warm_up: float) -> float:
    """Return the seconds of one call as tandem bench takes them: the median of five repeats after a first."""

    def repeat() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return (time.perf_counter() - start) / calls

    warm = time.perf_counter() + warm_up
    while time.perf_counter() < warm:
        repeat()
    return statistics.median([repeat() for _ in range(6)][1:])


def key_of(row: Record) -> Key:
    return row["problem"]["kind"], tuple(row["problem"]["shape"])


def run_peers(peers: ModuleType, reports: list[Record], folder: Path) -> tuple[Results, bool]:
    """Return the name and seconds of each problem's peer, and whether all were right."""
    problems: dict[Key, tuple[int, float]] = {}
    for report in reports:
        for row in (row for row in report["rows"] if row.get("problem")):
            calls = max(row["problem"]["calls"], problems.get(key_of(row), (0,))[0])
            problems[key_of(row)] = calls, 0 if report["quick"] else 0.4
    results, right = {}, True
    for (kind, shape), (calls, warm_up) in problems.items():
        try:
            if peer := peers.peer_of(kind, shape, folder):
                name, call, check = peer
                call()
                peers.wait()
                if not check():
                    raise ValueError(f"the result of {name} is wrong")
                results[kind, shape] = name, timed(call, calls, peers.wait, warm_up)
        except Exception as error:  # the other rows are still worth having
            print(f"{kind} {shape}: {error}", file=sys.stderr)
            right = False
    return results, right


def figure(value: float, unit: str) -> str:
    return f"{value:.0f} {unit}" if value >= 1000 else f"{value:.4g} {unit}"


def summary(title: str, shares: dict[str, float]) -> str:
    """Return the geometric mean and the range of some rows' shares."""
    low, high = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    return (
        f"  {title}: geometric mean {statistics.geometric_mean(shares.values()):.0%} over {len(shares)}, "
        f"from {shares[low]:.0%} ({low}) to {shares[high]:.0%} ({high})"
    )


def describe(report: Record, results: Results) -> list[str]:
    """Return the lines of one device's table. A share is of speed, so more is better."""
    table = [["work", "Tandem", "peer", "its time", "share", "direct", "share"]]
    of_cuda, of_direct = {}, {}
    for row in report["rows"]:
        cells = [row["work"], figure(row["tandem"], row["unit"]), "-", "-", "-", "-", "-"]
        if row.get("problem") and key_of(row) in results:
            name, seconds = results[key_of(row)]
            of_cuda[row["work"]] = seconds / row["problem"]["seconds"]
            cells[2:5] = name, figure(seconds * 1e6, "µs"), f"{of_cuda[row['work']]:.0%}"
        if "ratio" in row:
            of_direct[row["work"]] = row["ratio"] if row["unit"].endswith("/s") else 1 / row["ratio"]
            cells[5:] = figure(row["direct"], row["unit"]), f"{of_direct[row['work']]:.0%}"
        elif row.get("directWrong"):
            cells[5] = "wrong"
        table.append(cells)
    widths = [max(map(len, column)) for column in zip(*table)]
    lines = [f"{report['device']}  {report['name']}" + " (quick sizes)" * report["quick"]]
    lines += ["  " + "   ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    for shares, rival in ((of_cuda, "CUDA"), (of_direct, "the driver alone")):
        for group in GROUPS:
            if chosen := {work.removeprefix(group + " "): share for work, share in shares.items() if work.startswith(group + " ")}:
                lines.append(summary(f"{group}, against {rival}", chosen))
    return lines


def main(flags: list[str]) -> int:
    try:
        import peers
    except ImportError as error:
        raise SystemExit(f"{error}; install PyTorch and CuPy, or run tandem bench alone") from None
    with tempfile.TemporaryDirectory() as name:
        card = peers.start()
        reports, tandem_right = run_tandem(flags, Path(name))
        results, peers_right = run_peers(peers, reports, Path(name))
    print("CUDA on", card)
    for report in reports:
        print("", *describe(report, results), sep="\n")
    return 0 if tandem_right and peers_right else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
