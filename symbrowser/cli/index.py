"""`symbrowser index`."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from symbrowser.cli.options import add_collection, add_format, add_method, index_from
from symbrowser.cli.output import print_rows
from symbrowser.core.cluster import cluster_executor


def add_arguments(parser: ArgumentParser) -> None:
    add_collection(parser)
    add_method(parser)
    parser.add_argument("--retrain", action="store_true", help="learn the collection's dictionary afresh")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="share the work with this Dask cluster")
    add_format(parser)


def run(arguments: Namespace) -> None:
    with cluster_executor(arguments.scheduler) if arguments.scheduler else nullcontext() as executor:
        index = index_from(arguments, retrain=arguments.retrain, executor=executor)
    row = (index.method_name, index.kind, len(index.items), len(index.skipped), index.collection.label_source)
    print_rows(("method", "kind", "items", "skipped", "labels"), [row], arguments.format)
