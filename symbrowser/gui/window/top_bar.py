"""The bar above the views: what is open, how it is searched, and the tabs."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QMenu

from symbrowser.core.method import KINDS, Sizes
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import (
    GAP,
    STRETCH,
    Panel,
    button,
    disable_because,
    row,
    tipped,
    tool,
)
from symbrowser.gui.window.views import TABS, Views
from symbrowser.methods.registry import methods_for

_SWITCHES = {
    "rotation": ("Any rotation", "This search finds its example however it is turned"),
    "mirror": ("Mirrored", "This search finds its example's mirror image too"),
}
_CUTOUTS, _PAGES, _BOXES = "Cut-outs", "Whole pages", "Annotated boxes"
_SIZES = {"Any size": Sizes(), "Similar size": Sizes(2 / 3, 1.5), "Same size": Sizes(0.9, 1.1)}


class TopBar(Panel):
    def __init__(self, session: Session, views: Views, open_menu: QMenu) -> None:
        super().__init__(role="bar")
        self._session = session
        opener = button("Open", lambda: None, "folder")
        opener.setMenu(open_menu)
        self.kind = tipped(QComboBox(), "What the images show. It was guessed from them; change it if wrong.")
        self.kind.addItems([kind.capitalize() for kind in KINDS])
        self.items = tipped(
            QComboBox(),
            "Whether each image is one item or a page of many; or search just the boxes marked on them",
        )
        self.items.addItems([_CUTOUTS, _PAGES, _BOXES])
        self.sizes = tipped(
            QComboBox(), "How large a hit may be: ⅓ to 3 times the example, ⅔ to 1½, or within a tenth"
        )
        self.sizes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.method = tipped(QComboBox(), "The method: how images are compared")
        self.method.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.method.setMaxVisibleItems(20)
        self.switches = {name: tipped(QCheckBox(text), tip) for name, (text, tip) in _SWITCHES.items()}
        self.tabs = QButtonGroup(self)
        for number, (name, tab) in enumerate(TABS.items()):
            each = tool(tab.icon, f"{tab.tip} (Ctrl+{number + 1})", partial(views.switch_to, name), name)
            each.setCheckable(True)
            self.tabs.addButton(each, number)
        parts = (opener, self.kind, self.items, self.method, self.sizes, *self.switches.values())
        bar = row(*parts, STRETCH, row(*self.tabs.buttons(), gap=2), gap=GAP + 2)
        bar.setContentsMargins(GAP, 4, GAP, 6)
        self.setLayout(bar)

        self.kind.activated.connect(self._choose_kind)
        self.items.textActivated.connect(self._choose_items)
        self.sizes.activated.connect(lambda: session.choose_pose(session.pose, self.sizes.currentData()))
        self.method.activated.connect(lambda _: session.choose(method=self.method.currentData()))
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self._flip, name))
        views.switched.connect(lambda name: self.tabs.button(list(TABS).index(name)).setChecked(True))
        session.setup_changed.connect(self._follow)
        session.pose_changed.connect(self._follow)

    def _flip(self, name: str, _: bool = False) -> None:
        self._session.choose_pose(replace(self._session.pose, **{name: self.switches[name].isChecked()}))

    def _choose_kind(self, number: int) -> None:
        if KINDS[number] != self._session.kind:
            self._session.choose(kind=KINDS[number])

    def _choose_items(self, text: str) -> None:
        session, collection = self._session, self._session.collection
        if collection and bool(collection.cut) != (text == _BOXES):
            session.open(collection.path, boxes=text == _BOXES)
        elif text != _BOXES and (text == _PAGES) != session.holds_pages:
            session.choose(pages=text == _PAGES)
        self._follow()

    def _follow(self) -> None:
        session, setup = self._session, self._session.setup
        pages, symbols = bool(setup and setup.pages), session.kind == "symbols"
        self.kind.setCurrentIndex(KINDS.index(session.kind))
        self.items.setCurrentText(
            _BOXES if session.collection and session.collection.cut else _PAGES if pages else _CUTOUTS
        )
        self.method.setHidden(pages and symbols)
        self.method.clear()
        for entry in methods_for(session.kind):
            self.method.addItem(entry.title, entry.name)
        self.method.setCurrentIndex(self.method.findData(setup and setup.method_name))
        self.sizes.setVisible(pages and symbols)
        self.sizes.clear()
        own = {f"{session.sizes.smallest:.2g} to {session.sizes.largest:.2g} times": session.sizes}
        choices = _SIZES if session.sizes in _SIZES.values() else _SIZES | own
        for text, sizes in choices.items():
            self.sizes.addItem(text, sizes)
        self.sizes.setCurrentIndex(list(choices.values()).index(session.sizes))
        for name, switch in self.switches.items():
            switch.setVisible(symbols)
            switch.setChecked(getattr(session.pose, name))
            fixed = session.ranker is not None and name not in session.ranker.method.switches
            disable_because(switch, "This method has no such choice." if fixed else None)
