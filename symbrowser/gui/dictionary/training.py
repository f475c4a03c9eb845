"""Training, enriching, saving and loading the dictionary, and the method's parameters."""

from PySide6.QtWidgets import QScrollArea, QSpinBox

from symbrowser.gui.session import Session, Setup
from symbrowser.gui.widgets.controls import (
    STRETCH,
    Fold,
    Panel,
    allow,
    button,
    column,
    counted,
    holder,
    label,
    row,
    tipped,
)
from symbrowser.gui.widgets.convergence import Convergence
from symbrowser.gui.widgets.dialogs import choose_file, choose_target
from symbrowser.gui.widgets.parameter_form import ParameterForm
from symbrowser.retrieval.dictionary import SUFFIX


class TrainingPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._saver = session.jobs.worker("save")
        self._origin = label(role="muted", wrap=True)
        self.train_button = button("Train", self.train, "play", "primary")
        self.train_button.setToolTip(
            "Learn a new dictionary from this collection. The old one answers meanwhile."
        )
        self._enrich = button("Enrich", session.enrich_dictionary, "plus")
        self._enrich.setToolTip("Keep what the dictionary knows, and add this collection's shapes.")
        self._save, self._load = button("Save…", self.save, "save"), button("Load…", self.load, "folder")
        self.convergence = Convergence(session)
        self.convergence.setFixedHeight(220)
        self.form = ParameterForm()
        self.seed = tipped(QSpinBox(maximum=2**31 - 1), "The same seed gives the same dictionary.")
        self._apply = button("Apply", lambda: session.build(self._setup()), "check")
        defaults = button("Defaults", lambda: session.build(Setup(session.setup.method)), "reset")
        self.parameters = Fold(
            "Parameters", holder(column(self.form, row(label("Seed"), (self.seed, 1), defaults, self._apply)))
        )
        content = column(
            self._origin,
            row(self.train_button, self._enrich),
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
        index = self._session.index
        obstacle = None if index else "The collection is not indexed yet."
        allow(self._apply, obstacle)
        if index and not index.method.training_images:
            obstacle = "This method has no dictionary."
        for each in (self.train_button, self._enrich, self._save):
            allow(each, obstacle)
        self.convergence.setVisible(not index or not obstacle)
        self._origin.setText(obstacle or "")
        if index:
            self.form.show_parameters(index.method)
            self.seed.setValue(self._session.setup.seed)
        if index and not obstacle:
            source = "Loaded or enriched, and learned" if self._session.setup.dictionary else "Learned"
            self._origin.setText(
                f"{source} from {counted(index.dictionary.images, 'image')}, without labels."
            )

    def train(self) -> None:
        if self._usable():
            self._session.build(self._setup(), retrain=True)

    def save(self) -> None:
        index = self._session.index
        if index and self._usable():
            path = choose_target(self, "Save the dictionary", index.method_name, {SUFFIX: "Dictionary"})
            if path:
                self._saver.start(
                    lambda _: index.dictionary.save(path), lambda _: self._session.tell(f"Saved {path}")
                )

    def enrich(self) -> None:
        if self._usable():
            self._session.enrich_dictionary()

    def load(self) -> None:
        if path := choose_file(self, "Load a dictionary", f"Dictionaries (*{SUFFIX})"):
            self._session.load_dictionary(path)

    def _usable(self) -> bool:
        """The menu reaches these actions too, and then has to be told why not."""
        if not self.train_button.isEnabled():
            self._session.tell(self.train_button.toolTip())
        return self.train_button.isEnabled()

    def _setup(self) -> Setup:
        assert self._session.index is not None
        return Setup(self._session.index.method_name, self.form.settings(), self.seed.value())
