"""How long the command keeps a user waiting."""

import tempfile
from pathlib import Path

import symbrowser
from tests.benchmarks.measure import Row, best_seconds, run_command


def run(data):
    yield Row("`symbrowser --help`", best_seconds(lambda: run_command("--help")), "s")
    with tempfile.TemporaryDirectory() as scratch:
        symbrowser.write_sample("symbols", scratch, count=1000)
        words = ("query", scratch, next(Path(scratch).rglob("*.png")), "--kind", "symbols")
        yield Row(
            "`symbrowser query` on a cached 1,000 symbols", best_seconds(lambda: run_command(*words)), "s"
        )
