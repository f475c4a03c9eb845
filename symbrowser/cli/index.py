"""`symbrowser index`."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from symbrowser.cli.options import add_collection, add_format, add_method, add_project
from symbrowser.cli.output import print_rows
from symbrowser.cli.workspace import open_from, searcher_from, setup_from
from symbrowser.core.cluster import cluster_executor
from symbrowser.project.loading import forget_own_dictionary


def add_arguments(parser: ArgumentParser) -> None:
    add_collection(parser)
    add_method(parser)
    add_project(parser)
    parser.add_argument("--retrain", action="store_true", help="learn the collection's dictionary afresh")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="share the work with this Dask cluster")
    add_format(parser)


def run(arguments: Namespace) -> None:
    with cluster_executor(arguments.scheduler) if arguments.scheduler else nullcontext() as executor:
        project = open_from(arguments, boxes=arguments.boxes, executor=executor)
        setup = setup_from(arguments, project.setup, pages=False)
        index = searcher_from(arguments, project, setup, retrain=arguments.retrain, executor=executor)
    if arguments.retrain and not arguments.project:
        forget_own_dictionary(project.collection)
    row = (index.method_name, index.kind, len(index.items), len(index.skipped), index.collection.label_source)
    print_rows(("method", "kind", "items", "skipped", "labels"), [row], arguments.format)
