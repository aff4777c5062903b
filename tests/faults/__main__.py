"""Runs many seeds of the fault simulation."""

import gc
import sys
from collections import Counter
from multiprocessing import Pool

import click

from tests.faults.simulation import report, simulate


def run(seed):
    try:
        simulation = simulate(seed)
    except Exception as error:
        error.add_note(f"in seed {seed}")
        raise
    referee = simulation.referee
    counts = Counter(call.result["code"] for call in referee.calls if call.result)
    counts += {"calls": counts.total(), "fresh reads": referee.fresh_reads}
    return referee.violations and report(seed, referee), counts + simulation.journal_referee.counts


@click.command()
@click.option("--seeds", default=300, show_default=True, help="How many.")
@click.option("--first", default=0, show_default=True)
@click.option("--jobs", type=int, help="Processes. Default: one for each core.")
def main(seeds, first, jobs):
    failed, total = 0, Counter()
    gc.freeze()  # Or every collection walks all that was imported.
    gc.set_threshold(50_000)
    with Pool(jobs) as pool:
        for done, (failure, counts) in enumerate(pool.imap(run, range(first, first + seeds), 10), 1):
            total += counts
            if failure:
                failed += 1
                print(failure if failed <= 3 else failure.partition("\n")[0], flush=True)
            if done % 1000 == 0:
                print(f"{done} of {seeds}", file=sys.stderr)
    print("checked:", ", ".join(f"{count} {what}" for what, count in total.most_common()))
    print(f"{seeds - failed} passed, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
