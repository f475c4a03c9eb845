"""Uses an installed symbrowser as a stranger would: from an empty folder, by command and in the window.

try_installed.py PROGRAM     the path of an installed command, or of a bundle's
try_installed.py --wheel     builds the wheel and tries that, with this environment's dependencies
"""

import csv
import os
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PATIENCE_SECONDS = 180


def main(target: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        program = install_wheel(scratch) if target == "--wheel" else str(Path(target).absolute())
        os.environ.update(SYMBROWSER_CACHE=str(scratch / "cache"), SYMBROWSER_DATA=str(scratch / "data"))
        try_command(program, scratch)
        try_window(program, scratch)
    print("The command and the window work outside the checkout.")


def run(*command: object, folder: Path) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(
        words, cwd=folder, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS
    )
    if result.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def install_wheel(scratch: Path) -> str:
    # By way of the source archive, so that a file missing from either is noticed.
    run(sys.executable, "-m", "build", "--outdir", scratch, ROOT, folder=scratch)
    (wheel,) = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name.removeprefix("symbrowser/_") for name in archive.namelist()}
    resources = {
        path.relative_to(ROOT).as_posix() for path in ROOT.glob("resources/**/[!.]*") if path.is_file()
    }
    if missing := resources - packed:
        sys.exit(f"The wheel lacks {sorted(missing)}")
    site = scratch / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, wheel, folder=scratch)
    os.environ["PYTHONPATH"] = str(site)
    home = run(sys.executable, "-c", "import symbrowser; print(symbrowser.__file__)", folder=scratch)
    if not home.startswith(str(site)):
        sys.exit(f"The wheel is hidden by {home}")
    return str(site / "bin" / "symbrowser")


def try_command(program: str, scratch: Path) -> None:
    run(program, "methods", folder=scratch)
    for sample, count in (("symbols", 24), ("words", 8), ("drawings", 1)):
        run(program, "sample", sample, sample, "--count", count, folder=scratch)
    query = min(scratch.glob("symbols/*/*.png"))
    ranking = run(program, "query", "symbols", query, "--format", "csv", folder=scratch)
    best = next(csv.DictReader(ranking.splitlines()))
    if scratch / "symbols" / best["item"] != query:
        sys.exit(f"{query} did not find itself:\n{ranking}")


def try_window(program: str, scratch: Path) -> None:
    """Have the window index the collection that the command did, then close it."""

    def files(cache: Path) -> set[Path]:
        return {
            Path(folder, name).relative_to(cache) for folder, _, names in os.walk(cache) for name in names
        }

    expected, cache = files(scratch / "cache"), scratch / "window-cache"
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "SYMBROWSER_CACHE": str(cache)}
    log = scratch / "window.log"
    with log.open("wb") as errors:
        window = subprocess.Popen([program, "symbols"], cwd=scratch, env=environment, stderr=errors)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not expected <= files(cache):
            if window.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The window did not index the collection:\n{log.read_text(errors='replace')}")
            time.sleep(0.2)
        if os.name == "posix":
            window.send_signal(signal.SIGINT)
            if window.wait(PATIENCE_SECONDS):
                sys.exit(f"The window did not close cleanly:\n{log.read_text(errors='replace')}")
    finally:
        window.kill()
        window.wait()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
