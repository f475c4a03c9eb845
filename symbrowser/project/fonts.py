"""The fonts that a project carries, so that typed words are found alike on any computer."""

from pathlib import Path, PureWindowsPath

from symbrowser.core.digests import key_of
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import cache_folder, replacing
from symbrowser.project.schema import Change, Tables

_ROLE = "font "
_MAX_BYTES = 64_000_000


def addition(path: Path) -> Change:
    from symbrowser.synthesis.text import characters_in

    characters_in(path)  # refuses what is no font
    if path.stat().st_size > _MAX_BYTES:
        raise SymbrowserError(f"{path.name} is larger than {_MAX_BYTES // 10**6} MB. Choose a smaller font.")
    content = path.read_bytes()
    return Change("files", (_ROLE + key_of(content),), {"name": path.name, "content": content})


def removal(path: Path) -> Change:
    return Change("files", (_ROLE + path.parent.name,))


def unpacked(tables: Tables) -> tuple[Path, ...]:
    """Return the fonts as files in the cache, since renderers want a path."""
    paths = []
    for (role,), row in sorted(tables["files"].items()):
        if role.startswith(_ROLE):
            folder = "".join(filter(str.isalnum, role.removeprefix(_ROLE)))
            name = PureWindowsPath(row["name"]).name.strip(".") or "font"  # it may come from anyone
            paths.append(cache_folder() / "symbrowser-fonts" / folder / name)
            if not paths[-1].is_file():
                with replacing(paths[-1], make_folder=True) as draft:
                    draft.write_bytes(row["content"])
    return tuple(paths)
