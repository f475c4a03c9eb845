"""Training, enriching, saving and loading the dictionary, and the method's parameters."""

from PySide6.QtWidgets import QMenu, QScrollArea, QSpinBox, QWidget

from symbrowser.collection.model import LINES
from symbrowser.core.files import DICTIONARY_SUFFIX
from symbrowser.gui.dictionary.atoms import NO_DICTIONARY
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import (
    STRETCH,
    Fold,
    Panel,
    button,
    column,
    counted,
    disable_because,
    holder,
    label,
    row,
    tipped,
)
from symbrowser.gui.widgets.convergence import Convergence
from symbrowser.gui.widgets.dialogs import ask_choice, choose_file
from symbrowser.gui.widgets.parameter_form import ParameterForm
from symbrowser.indexing.dictionary import TAUGHT_FROM
from symbrowser.project.setup import Setup


class TrainingPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._origin = label(role="muted", wrap=True)
        self.train_button = button("Train", self.train, "play", "primary")
        self.train_button.setToolTip(
            "Learn a new dictionary from this collection. The old one answers meanwhile."
        )
        self._enrich = button("Enrich", session.enrich_dictionary, "plus")
        self._enrich.setToolTip("Keep what the dictionary knows, and add this collection's shapes.")
        self._teach = button("Teach", lambda: None, "pen")
        self._teach.setToolTip("Let the reader learn this hand or alphabet from words whose text you know.")
        self._teach.setMenu(menu := QMenu(self._teach))
        menu.addAction("From accepted hits and names", lambda: self.teach(transcriptions=False))
        menu.addAction("From those and the transcriptions", lambda: self.teach(transcriptions=True))
        self._save, self._load = button("Save…", self.save, "save"), button("Load…", self.load, "folder")
        self.convergence = Convergence(session)
        self.convergence.setFixedHeight(220)
        self.form = ParameterForm()
        self.seed = tipped(QSpinBox(maximum=2**31 - 1), "The same seed gives the same dictionary.")
        self._apply = button("Apply", lambda: session.build(self._setup()), "check")
        defaults = button("Defaults", lambda: session.choose(method=self._method, seed=0), "reset")
        self.parameters = Fold(
            "Parameters", holder(column(self.form, row(label("Seed"), (self.seed, 1), defaults, self._apply)))
        )
        content = column(
            self._origin,
            row(self.train_button, self._enrich, self._teach),
            row(self._save, self._load),
            self.parameters,
            self.convergence,
            STRETCH,
        )
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(holder(content))
        scroller.setMinimumWidth(300)
        self.fill(label("Training", "heading"), scroller)

    def follow(self) -> None:
        index = self._session.ranker
        reason = (
            None
            if index
            else NO_DICTIONARY
            if self._session.searcher
            else "The collection is not indexed yet."
        )
        disable_because(self._apply, reason)
        if index and not index.method.training_images:
            reason = "This method has no dictionary."
        disable_because(self.train_button, reason)
        unlearned = "The reader has not adapted yet." if index and index.is_provisional else None
        for each in (self._enrich, self._save):
            disable_because(each, reason or unlearned)
        self._teach.setVisible(bool(index and index.method.teachable))
        self.convergence.setVisible(not self._session.searcher or not reason)
        self.parameters.setVisible(index is not None)
        self._origin.setText(reason or "")
        setup = self._session.setup
        if index and setup:
            self.form.show_parameters(index.method)
            self.seed.setValue(setup.seed)
        if index and setup and not reason:
            source = "Loaded or enriched, and learned" if setup.dictionary else "Learned"
            source = "Learned" if TAUGHT_FROM in index.dictionary.arrays else source
            images = counted(index.dictionary.images, "line" if index.collection.cut == LINES else "image")
            learned = "" if index.is_provisional else f"{source} from {images}. "
            self._origin.setText(learned + (index.matcher.state() or "It has seen no labels."))

    def train(self) -> None:
        if self._usable(self.train_button) and self._may_forget():
            self._session.build(self._setup(), retrain=True)

    def save(self) -> None:
        index = self._session.ranker
        if index and self._usable(self._save):
            formats = {DICTIONARY_SUFFIX: "Dictionary"}
            self._session.exporter.offer(
                self,
                "Save the dictionary",
                index.method_name,
                formats,
                lambda path, _: index.dictionary.save(path),
            )

    def enrich(self) -> None:
        if self._usable(self._enrich):
            self._session.enrich_dictionary()

    def teach(self, *, transcriptions: bool) -> None:
        if self._usable(self.train_button):
            self._session.teach(transcriptions=transcriptions)

    def load(self) -> None:
        if path := choose_file(self, "Load a dictionary", f"Dictionaries (*{DICTIONARY_SUFFIX})"):
            self._session.load_dictionary(path)

    def _may_forget(self) -> bool:
        if not (self._session.ranker and TAUGHT_FROM in self._session.ranker.dictionary.arrays):
            return True
        text = "Training afresh forgets what the reader was taught. Your verdicts and names stay."
        return ask_choice(self, "Train", text, ["Train afresh"]) is not None

    def _usable(self, control: QWidget) -> bool:
        """The menu reaches these actions too, and then has to be told why not."""
        if not control.isEnabled():
            self._session.tell(control.toolTip())
        return control.isEnabled()

    @property
    def _method(self) -> str | None:
        return self._session.ranker.method_name if self._session.ranker else None

    def _setup(self) -> Setup:
        assert self._session.setup is not None
        return self._session.setup.choosing(
            kind=self._session.kind,
            method=self._method,
            settings=self.form.settings(),
            seed=self.seed.value(),
        )
