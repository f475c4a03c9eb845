"""Online learning: a dictionary of old classes is enriched with new ones, and each set is searched."""

import tempfile
from pathlib import Path

from symbrowser import build_index, evaluate, open_collection, train_dictionary
from symbrowser.samples.symbol_sample import symbol_names
from tests.benchmarks.measure import Row
from tests.support import write_symbols


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        if data:
            folders = [data / "symbols" / name for name in ("pid", "omniglot")]
        else:
            families = ("architectural", "electrical")
            folders = [write_symbols(Path(scratch, name), symbol_names(name), 8) for name in families]
        old, new = map(open_collection, folders)
        for method in ("scip-ksvd", "dense-shape"):
            before = train_dictionary(old, method)
            after = train_dictionary(new, start=before)
            for role, collection in (("old", old), ("new", new)):
                for moment, dictionary in (("before", before), ("after", after)):
                    score = evaluate(build_index(collection, dictionary=dictionary), max_queries=250).map
                    yield Row(
                        f"{method}, {role} classes ({collection.path.name}), {moment} enriching", score, "mAP"
                    )
