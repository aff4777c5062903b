"""Tries a random sample of mutants against the quick tests, and lists those that survive.

mutmut makes the mutants, finds the tests that reach each, and runs them in a fork. Its own command tries
the cheapest mutants first, so stopping it early gives no fair sample. This one tries them in a seeded random
order. Start it with scripts/mutate, which holds the settings.
"""

import argparse
import json
import resource
import time
from collections import Counter
from hashlib import sha256
from pathlib import Path

from mutmut import __main__ as mutmut  # type: ignore[import-not-found]

PACKAGES = [pattern.removesuffix("/*") for pattern in mutmut.config().only_mutate]
RESULTS = Path("results.json").absolute()
MAX_MEMORY = 2 << 30  # A mutant may fill a list for ever.


def make_mutants() -> list[str]:
    mutmut.set_mutant_under_test("mutant_generation")
    mutmut.get_mutants_dir().mkdir(exist_ok=True)
    mutmut.copy_src_dir()
    mutmut.copy_also_copy_files()
    mutmut.setup_source_paths()
    mutmut.create_mutants(1)
    return [name for _, name, _ in mutmut.collect_source_file_mutation_data(mutant_names=[])[0]]


def package_of(mutant: str) -> str:
    return next(str(package) for package in PACKAGES if mutant.startswith(package.replace("/", ".")))


def tests_for(mutant: str, seconds: float, among: tuple[str, ...]) -> dict[str, float]:
    """As many of the tests that reach it as fit into `seconds`, the quickest first, with their durations."""
    reaching = (test for test in mutmut.tests_for_mutant_names([mutant]) if test.startswith(among))
    durations, chosen = mutmut.state().duration_by_test, dict[str, float]()
    for test in sorted(reaching, key=lambda test: (durations[test], test)):
        if chosen and sum(chosen.values()) + durations[test] > seconds:
            break
        chosen[test] = durations[test]
    return chosen


def try_mutant(runner: mutmut.MutantRunner, mutant: str, tests: dict[str, float]) -> str:
    expected = sum(tests.values())
    runner.submit(mutant, list(tests), int(2 * expected) + 4, expected)
    status: str = mutmut.status_by_exit_code[runner.wait_for_result().exit_code]
    return "killed" if status in ("timeout", "segfault") else status  # A test that never ends has noticed.


def change_of(mutant: str) -> str:
    lines = mutmut.get_diff_for_mutant(mutant).splitlines()[2:]
    return "\n".join(f"    {line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-")


def report(results: dict[str, str], mutants: list[str]) -> None:
    for mutant, status in sorted(results.items()):
        if status != "killed":
            print(f"{mutant}: {status}\n{change_of(mutant)}")
    made, tried = Counter(map(package_of, mutants)), Counter(map(package_of, results))
    killed = Counter(package_of(mutant) for mutant, status in results.items() if status == "killed")
    print(f"\n{'':16}{'mutants':>8}{'tried':>8}{'killed':>8}")
    for package in PACKAGES:
        print(f"{package:16}{made[package]:8}{tried[package]:8}{killed[package]:8}")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/mutate", description=__doc__, allow_abbrev=False)
    parser.add_argument("--minutes", type=float, default=10, help="start no mutant after this long (10)")
    parser.add_argument("--seed", type=int, default=1, help="it decides the order of the mutants (1)")
    parser.add_argument("--test-seconds", type=float, default=5, help="how much testing a mutant gets (5)")
    parser.add_argument(
        "--survivors",
        nargs="+",
        default=[],
        metavar="TEST",
        help="try the last run's survivors, in the code as it was then, against these tests or files",
    )
    options = parser.parse_args()
    if options.survivors and not RESULTS.exists():
        parser.error("--survivors needs an earlier run")
    deadline = time.monotonic() + 60 * options.minutes
    results: dict[str, str] = json.loads(RESULTS.read_text()) if options.survivors else {}

    mutants = make_mutants()
    runner = mutmut.get_mutant_runner(1)
    mutmut.collect_or_load_stats(runner)  # This runs the tests with no mutant, and stops if one fails.
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    runner.startup()
    for mutant in sorted(mutants, key=lambda name: sha256(f"{options.seed} {name}".encode()).digest()):
        if time.monotonic() > deadline:
            break
        if not options.survivors or results.get(mutant, "killed") != "killed":
            tests = tests_for(mutant, options.test_seconds, tuple(options.survivors or ["tests"]))
            results[mutant] = try_mutant(runner, mutant, tests) if tests else results.get(mutant, "no tests")
            RESULTS.write_text(json.dumps(results, indent=1))
    report(results, mutants)


if __name__ == "__main__":
    main()
