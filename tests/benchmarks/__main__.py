"""Run benchmarks and print their figures as a Markdown table."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

TOPICS = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - {"__main__", "measure"})


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"default: all of {', '.join(TOPICS)}")
    parser.add_argument("--data", type=Path, help="a folder with symbols/*, words/* and pages/*")
    parser.add_argument("--items", default="100,10000", help="the sizes for 'scale' (default: %(default)s)")
    arguments = parser.parse_args()
    os.environ["BENCHMARK_ITEMS"] = arguments.items
    print("| Benchmark | Figure | Unit |\n|---|---:|---|")
    for topic in arguments.topics or TOPICS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(SYMBROWSER_CACHE=f"{scratch}/cache", SYMBROWSER_DATA=f"{scratch}/data")
            for row in importlib.import_module(f"{__package__}.{topic}").run(arguments.data):
                figure = f"{row.value:,.0f}" if abs(row.value) >= 100 else f"{row.value:.3g}"
                print(f"| {row.what} | {figure} | {row.unit} |", flush=True)


if __name__ == "__main__":
    main()
