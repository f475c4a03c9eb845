"""What a report says of how it was made."""

import shlex
from collections.abc import Sequence

from symbrowser.collection.model import Collection


def command_for(verb: Sequence[str], collection: Collection, **options: object) -> str:
    """Spell a command. An option that is true is a flag, a list repeats, and None or false is left out."""
    words = ["symbrowser", *verb, str(collection.path)]
    labels = collection.label_source if collection.label_source != collection.label_sources[0] else None
    for name, value in {"boxes": bool(collection.cut), "labels": labels, **options}.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flag, str(each)]
    return shlex.join(words)
