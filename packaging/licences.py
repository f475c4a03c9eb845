"""Gathers the licences of everything that went into a bundle."""

import importlib.metadata
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|copyright", re.IGNORECASE)
_COMMON_TEXTS = Path("/usr/share/common-licenses")
_PREFACE = """\
This bundle contains the software below, unchanged. Each licence is in the folder of the same name.
Qt, PySide6 and the other libraries under the LGPL are separate files in _internal, which you may replace.
Qt's and PySide6's sources are at https://download.qt.io/official_releases/

"""

Component = tuple[str, str, list[Path]]
"""A name with its version, the terms in a few words, and the files that give them in full."""


def write_licences(sources: Iterable[str], folder: Path) -> None:
    bundled = {Path(source).resolve() for source in sources if source}
    components = [_python(), *_distributions(bundled), *_debian_packages(bundled)]
    for name, _, files in components:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, file in enumerate(files):
            target = folder / name / file.name
            shutil.copyfile(file, target.with_name(f"{number}-{file.name}") if target.exists() else target)
    # Debian's notices, and Qt's wheels, name the common licences without quoting them.
    if _COMMON_TEXTS.is_dir():
        shutil.copytree(_COMMON_TEXTS, folder / "common-licences")
    lines = sorted((f"{name}: {terms}\n" for name, terms, _ in components), key=str.casefold)
    (folder / "README.txt").write_text(_PREFACE + "".join(lines), encoding="utf-8")


def _python() -> Component:
    places = (Path(home, "LICENSE.txt") for home in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return f"Python-{platform.python_version()}", "PSF-2.0", [path for path in places if path.is_file()]


def _distributions(bundled: set[Path]) -> Iterator[Component]:
    for distribution in importlib.metadata.distributions():
        files = {str(file): Path(str(file.locate())).resolve() for file in distribution.files or ()}
        # PyInstaller's loader is in the executable rather than among the collected files.
        used = distribution.name.lower() == "pyinstaller" or not bundled.isdisjoint(files.values())
        if used and distribution.name != "symbrowser":
            texts = [
                path
                for name, path in files.items()
                if _LICENCE_FILE.search(name)
                and path.suffix not in (".py", ".pyc", ".pyi")
                and path.is_file()
            ]
            metadata = distribution.metadata
            terms = (metadata.get("License-Expression") or metadata.get("License") or "").strip()
            brief = terms if terms and "\n" not in terms else "see its folder"
            fallback = [path for path in files.values() if path.name == "METADATA"]
            yield f"{distribution.name}-{distribution.version}", brief, texts or fallback


def _debian_packages(bundled: set[Path]) -> Iterator[Component]:
    if not shutil.which("dpkg-query"):
        print("Add the licences of the system libraries in _internal by hand.", file=sys.stderr)
        return
    # A package may have registered its library under /lib or under /usr/lib.
    patterns = [f"*{str(path).removeprefix('/usr')}" for path in bundled if path.match("/usr/lib/*/*.so*")]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False)
    for package in {line.partition(":")[0] for line in found.stdout.splitlines()}:
        if (notice := Path("/usr/share/doc", package, "copyright")).is_file():
            yield package, "see its folder", [notice]
