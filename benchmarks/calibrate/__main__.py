"""Print the calibration as Markdown tables, and fail if a figure misses its bound."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.calibrate.catalogue import SECTIONS, run_study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="", help="run only the simulations whose name contains this")
    text = parser.parse_args().text
    missed = []
    with ProcessPoolExecutor() as pool:
        for title, section in SECTIONS.items():
            studies = [study for study in section if text in study.name]
            print(f"\n## {title}\n\n| Simulation | Experiments | Result | Bound |\n|---|---|---|---|")
            for study, values in zip(studies, pool.map(run_study, [study.name for study in studies]), strict=True):
                results = list(zip(study.bounds, values, strict=True))
                missed += [f"{study.name}: {bound.measure}" for bound, value in results if not bound.holds(value)]
                figures = "; ".join(f"{value:.1%} {bound.measure}" for bound, value in results)
                bounds = "; ".join(dict.fromkeys(map(str, study.bounds)))
                print(f"| {study.name} | {study.experiments:,} | {figures} | {bounds} |", flush=True)
    if missed:
        sys.exit("\nOut of bounds:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
