"""Times whole processes on generated workloads: python -m benchmarks.speed [SCENARIO ...]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed.scenarios import SCENARIOS
from benchmarks.speed.workload import Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(SCENARIOS)}, or all; default: morning")
    parser.add_argument("--baseline-python", type=Path, required=True, help="a Python that has tea-tasting 2")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    names = list(SCENARIOS) if args.scenarios == ["all"] else args.scenarios or ["morning"]
    if unknown := set(names) - set(SCENARIOS):
        parser.error(f"unknown scenario {', '.join(unknown)}")

    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for work, result in SCENARIOS[name](Bench(Path(folder), args.baseline_python.absolute(), args.runs)):
                print(f"| {name} | {work} | {result} |", flush=True)


if __name__ == "__main__":
    main()
