# PyInstaller's recipe for the one-folder bundle; packaging/bundle runs it.

import runpy
import shutil
import sys
from pathlib import Path

import resvg_py
from PyInstaller.utils.hooks import collect_data_files

here = Path(SPECPATH)
root = here.parent
logo = root / "resources" / "icons" / "symbrowser.svg"
icon = Path(workpath) / "symbrowser.png"  # PyInstaller converts it for Windows and macOS
icon.write_bytes(resvg_py.svg_to_bytes(svg_path=str(logo), width=256, height=256, dpi=96))

# Methods, commands, samples and views are imported by name, where no analysis can follow.
modules = [
    ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    for path in (root / "symbrowser").rglob("[!_]*.py")
]

analysis = Analysis(
    [str(root / "symbrowser" / "__main__.py")],
    pathex=[str(root)],
    hiddenimports=modules,
    datas=[
        (str(root / "resources"), "symbrowser/_resources"),
        (str(root / "symbrowser" / "__init__.pyi"), "symbrowser"),
        *collect_data_files("HersheyFonts"),
        *collect_data_files("spellchecker"),
    ],
    # Numba finds its cached kernels by their source files, and the index cache is keyed by the source too.
    module_collection_mode={"symbrowser": "py"},
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    # Optional imports of our dependencies. Readline is under the GPL.
    excludes=["dask", "distributed", "hypothesis", "IPython", "mypy", "pandas", "pytest", "readline", "tkinter"],
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="symbrowser",
    icon=None if sys.platform == "linux" else str(icon),
)
COLLECT(program, analysis.binaries, analysis.datas, name="symbrowser")

bundle = Path(DISTPATH) / "symbrowser"
shutil.copy(logo, bundle)
if sys.platform == "linux":
    shutil.copy(here / "symbrowser.desktop", bundle)
    shutil.copy(here / "add-to-menu", bundle)
sources = [source for _, source, _ in analysis.pure + analysis.binaries + analysis.datas]
runpy.run_path(str(here / "licences.py"))["write_licences"](sources, bundle / "third-party-licences")
