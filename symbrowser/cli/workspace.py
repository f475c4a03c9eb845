"""From a command's options to its project, its searcher and its searches."""

from argparse import Namespace
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path

from symbrowser.cli.options import pose_from
from symbrowser.cli.output import TerminalProgress, report_skipped, tell
from symbrowser.collection.references import some_of
from symbrowser.core.errors import UsageError
from symbrowser.core.files import PROJECT_SUFFIX
from symbrowser.core.method import Kind
from symbrowser.core.patterns import listed, terms_of
from symbrowser.export.hits import Results, export_results, formats_for
from symbrowser.export.targets import check_target, inputs_of
from symbrowser.indexing.build import loaded
from symbrowser.project.loading import open_project
from symbrowser.project.project import Project
from symbrowser.project.setup import Setup
from symbrowser.project.verdict_table import apply_verdicts, read_verdicts
from symbrowser.search.model import Example, Search
from symbrowser.search.searcher import Searcher

Named = list[tuple[str, Search]]
"""Searches with the names under which they are printed."""


def open_from(arguments: Namespace, *, boxes: bool = False, executor: Executor | None = None) -> Project:
    """Only `--project` is written to."""
    with TerminalProgress() as progress:
        project = open_project(
            arguments.collection,
            file=arguments.project,
            labels=getattr(arguments, "labels", None),
            boxes=boxes,
            read_only=not arguments.project,
            progress=progress,
            executor=executor,
        )
    for note in project.notes:
        tell(note)
    return project


def setup_from(arguments: Namespace, saved: Setup, *, pages: bool, typed: bool = False) -> Setup:
    dictionary = loaded(arguments.dictionary)
    implied: Kind | None = "words" if typed and not (arguments.method or dictionary) else None
    return saved.choosing(
        pages=pages,
        kind=arguments.kind or implied,
        method=arguments.method,
        settings=dict(arguments.settings),
        dictionary=dictionary,
        seed=arguments.seed,
    )


def searcher_from(
    arguments: Namespace,
    project: Project,
    setup: Setup,
    *,
    retrain: bool = False,
    executor: Executor | None = None,
) -> Searcher:
    for note in () if setup.pages else project.collection.notes:
        tell(note)
    with TerminalProgress() as progress:
        complete, searcher = project.build(setup, progress, retrain=retrain, executor=executor)
    report_searcher(setup, searcher)
    # One look at pages as cut-outs, or the reverse, does not change the project.
    if project.setup.pages in (None, setup.pages) or getattr(arguments, "cutouts", False):
        project.use(complete, searcher)
    if (setup.method or setup.dictionary or setup.settings != dict(arguments.settings)) and not (
        arguments.method or arguments.dictionary
    ):
        tell(f"The method is {searcher.method_name}, set up as in the project; --method changes that.")
    return searcher


def report_searcher(setup: Setup, searcher: Searcher) -> None:
    report_skipped(searcher.skipped)
    if not (setup.kind or setup.method or setup.dictionary):
        tell(
            f"The images look like {searcher.kind}, so the method is {searcher.method_name}; "
            "--kind changes that."
        )


class Run:
    """One run of `query`, `spot` or `count`. Whatever can be refused is refused before any indexing."""

    def __init__(self, arguments: Namespace, *, pages: bool, inputs: Iterable[Path | None] = ()) -> None:
        self.arguments, self.pages = arguments, pages
        images = list(getattr(arguments, "images", ()))
        self._inputs = [
            *(file for source in (arguments.collection, *inputs) if source for file in inputs_of(source)),
            arguments.project,
            arguments.verdicts,
            *map(_file_of, images),
        ]
        self._check_exports(words=pages)
        self._queries = [(name, Search((Example.read(name),)), Path(name)) for name in dict.fromkeys(images)]
        self._words = list(
            dict.fromkeys(it for text in getattr(arguments, "text", ()) for it in listed(text))
        )
        for word in self._words:
            terms_of(word)
        self._verdicts = read_verdicts(arguments.verdicts) if arguments.verdicts else []

    @property
    def names_a_project(self) -> bool:
        return bool(self.arguments.project) or self.arguments.collection.suffix.lower() == PROJECT_SUFFIX

    def open(self, *, boxes: bool = False) -> None:
        self.project = open_from(self.arguments, boxes=boxes)
        self.project.on_change = lambda: None  # a run that fails must leave the project as it was
        self._inputs += inputs_of(self.project.collection.path)
        self._check_exports(words=self.pages)

    def index(self) -> None:
        for font in getattr(self.arguments, "font", ()):
            self.project.add_font(font)
        setup = setup_from(self.arguments, self.project.setup, pages=self.pages, typed=bool(self._words))
        self._check_exports(
            words=bool(self.arguments.export) and setup.completed(self.project.collection).kind == "words"
        )
        self.searcher = searcher_from(self.arguments, self.project, setup)

    def queries(self, *, boxes: bool = False) -> Named:
        """Open and index the collection; return the searches asked for or, with none, a named project's."""
        missing = UsageError("There is no query: give an IMAGE or --text WORD.")
        if not (self._queries or self._words or self.names_a_project):
            raise missing
        self.open(boxes=boxes)
        self.index()
        project = self.project
        named = [(name, project.resume(search, file)) for name, search, file in self._queries]
        named += [(word, project.resume(Search(text=word))) for word in self._words]
        if not (named := named or [(search.title, search) for search in project.searches]):
            raise missing
        return self.prepared(named)

    def prepared(self, named: Named) -> Named:
        """Apply the options and `--verdicts` to the searches. With `--project`, they are then kept."""
        arguments, project = self.arguments, self.project
        if not self.names_a_project and any(it.verdicts or it.threshold is not None for _, it in named):
            tell("The verdicts and thresholds that were saved for this collection apply.")
        if limited := [name for name, it in named if pose_from(arguments, it.pose) != pose_from(arguments)]:
            tell(f"As saved, rotation or mirroring is off for {some_of(limited)}; see --rotation, --mirror.")
        if self._verdicts and not arguments.project:
            tell("The verdicts apply to this run only; --project keeps them.")
        if arguments.project:
            project.add(*(search for _, search in named if not project.is_saved(search)))
        for _, search in named:
            pose = pose_from(arguments, search.pose)
            chosen = {"pose": None if pose == search.pose else pose, "threshold": arguments.threshold}
            chosen["sizes"] = getattr(arguments, "sizes", None)
            if fields := {name: value for name, value in chosen.items() if value is not None}:
                project.update(search, **fields)
        if self._verdicts:
            aliases = [(search.name, search) for name, search in named if search.name not in ("", name)]
            apply_verdicts(project, arguments.verdicts, self._verdicts, named + aliases, self.pages)
        return [(name, project.latest(search)) for name, search in named]

    def finish(self, results: Results) -> None:
        """Save and export. Call this before printing, since a pipe's reader may stop the command."""
        self.project.save_work()
        with TerminalProgress() as progress:
            for path in self.arguments.export:
                export_results(path, results, progress)

    def _check_exports(self, *, words: bool) -> None:
        for path in self.arguments.export:
            check_target(path, formats_for(pages=self.pages, words=words, figure=False), self._inputs)


def _file_of(image: str) -> Path:
    """`scan.tif#3` is in `scan.tif`."""
    return Path(image if Path(image).exists() else image.rpartition("#")[0] or image)
