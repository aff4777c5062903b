"""Runs the benchmarks. docs/contributing/performance.md has the method and the figures."""

import json
import os
import platform
import sys
from pathlib import Path
from statistics import median

import click

from bridge.app.cli.output import table
from tests.bench import against_asking, against_floor, doors, everyday, journal, orders, report


def say(text):
    print(f"{text} ...", file=sys.stderr, flush=True)


def ratio_table(measures, runs):
    rows = []
    for name, (unit, must, goal) in measures.items():
        ours, baseline = zip(*(run[name] for run in runs), strict=True)
        ratios = [one / other for one, other in zip(ours, baseline, strict=True)]
        ratio = median(ratios)
        verdict = "goal met" if goal and ratio <= goal else "must met" if ratio <= must else "MISSED"
        figures = [f"{median(each):.1f} {unit}" for each in (ours, baseline)]
        rows.append(
            [name, *figures, f"{ratio:.2f}", f"{min(ratios):.2f}-{max(ratios):.2f}", must, goal, verdict]
        )
    return table(["MEASURE", "OURS", "BASELINE", "RATIO", "SPREAD", "MUST", "GOAL", ""], rows)


@click.command()
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True, help="Each takes 70 s.")
@click.option(
    "--only",
    type=click.Choice(["floor", "journal", "report", "orders", "doors", "asking", "everyday"]),
    help="Just one part.",
)
@click.option(
    "--json", "file", type=click.Path(dir_okay=False, path_type=Path), help="Write every figure here."
)
def main(runs, only, file):
    """Measure the daemon and its journal beside baselines, and what everyday questions cost."""
    if sys.platform != "linux":
        raise click.ClickException("the benchmarks read /proc, so they need Linux")
    results = {"machine": f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"}
    if only in (None, "floor"):
        results["floor"] = [
            against_floor.measure(lambda step, run=run: say(f"run {run + 1} of {runs}: {step}"))
            for run in range(runs)
        ]
        print(ratio_table(against_floor.MEASURES, results["floor"]), flush=True)
    if only in (None, "journal"):
        results["journal"] = journal.measure(runs, say)
        print(ratio_table(journal.MEASURES, results["journal"]), flush=True)
    if only in (None, "report"):
        results["report"] = report.measure(runs, say)
        print(ratio_table(report.MEASURES, results["report"]), flush=True)
    if only in (None, "everyday"):
        results["everyday"] = everyday.measure()
        rows = ([name, *(f"{each:.4g}" for each in pair)] for name, pair in results["everyday"].items())
        print(table([f"WITH {everyday.MAIDS} MAIDS", *map(str.upper, everyday.DIALECTS)], rows), flush=True)
    if only in (None, "orders"):
        say("orders for later")
        results["orders"] = orders.measure(runs)
        rows = ([name, *(f"{each:.1f}" for each in pair)] for name, pair in results["orders"].items())
        print(table([f"WITH {orders.MAIDS} MAIDS", "10,000 ORDERS", "NONE"], rows), flush=True)
    if only in (None, "doors"):
        say("each door")
        results["doors"] = doors.measure(runs)
        rows = ([name, *(f"{each:.1f}" for each in pair)] for name, pair in results["doors"].items())
        print(table(["MILLISECONDS", *(f"{each} MAIDS" for each in doors.SIZES)], rows), flush=True)
    if only in (None, "asking"):
        say("the mirror against asking")
        results["asking"] = against_asking.measure()
        rows = ([name, *(f"{each:.2f}" for each in pair)] for name, pair in results["asking"].items())
        print(table([f"WITH {against_asking.MAIDS} MAIDS", "MIRROR", "ASKING"], rows))
    print(results["machine"])
    if file:
        file.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
