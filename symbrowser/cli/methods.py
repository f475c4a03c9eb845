"""`symbrowser methods`."""

from argparse import ArgumentParser, Namespace

from symbrowser.cli.options import add_format
from symbrowser.cli.output import print_rows
from symbrowser.core.parameters import parameters_of
from symbrowser.methods.registry import METHODS, make_method

_COLUMNS = ("method", "kind", "parameter", "default", "allowed", "help")


def add_arguments(parser: ArgumentParser) -> None:
    add_format(parser)


def run(arguments: Namespace) -> None:
    rows: list[tuple[object, ...]] = []
    for entry in METHODS.values():
        declared = parameters_of(make_method(entry.name))
        if arguments.format == "table":
            print(f"{entry.name} ({entry.kind}): {entry.title}")
            for name, parameter in declared.items():
                print(f"    {name}={parameter.default}  ({parameter.allowed})\n        {parameter.help}")
        details: list[tuple[object, ...]] = [
            (name, it.default, it.allowed, it.help) for name, it in declared.items()
        ]
        rows += [(entry.name, entry.kind, *detail) for detail in details or [(None,) * 4]]
    if arguments.format != "table":
        print_rows(_COLUMNS, rows, arguments.format)
