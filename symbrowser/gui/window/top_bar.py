"""The bar above the views: what is open, how it is searched, and the tabs."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QMenu

from symbrowser.core.method import KINDS
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import GAP, STRETCH, Panel, allow, button, label, row, tipped, tool
from symbrowser.gui.window.views import TABS, Views
from symbrowser.methods.table import methods_for

_SWITCHES = {
    "rotation": ("Any rotation", "Find the query however it is turned"),
    "mirror": ("Mirrored", "Find the query's mirror image too"),
}


class TopBar(Panel):
    def __init__(self, session: Session, views: Views, open_menu: QMenu) -> None:
        super().__init__(role="bar")
        self._session = session
        opener = button("Open", lambda: None, "folder")
        opener.setMenu(open_menu)
        self.kind = tipped(QComboBox(), "What the images show. It was guessed from them; change it if wrong.")
        self.kind.addItems([kind.capitalize() for kind in KINDS])
        self.method = tipped(QComboBox(), "How images are compared")
        self.method.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.method.setMaxVisibleItems(20)
        self.switches = {name: tipped(QCheckBox(text), tip) for name, (text, tip) in _SWITCHES.items()}
        self.tabs = QButtonGroup(self)
        for number, (name, tab) in enumerate(TABS.items()):
            each = tool(tab.icon, f"{tab.tip} (Ctrl+{number + 1})", partial(views.switch_to, name), name)
            each.setCheckable(True)
            self.tabs.addButton(each, number)
        parts = (opener, self.kind, label("Method", "muted"), self.method, *self.switches.values())
        bar = row(*parts, STRETCH, row(*self.tabs.buttons(), gap=2), gap=GAP + 2)
        bar.setContentsMargins(GAP, 4, GAP, 6)
        self.setLayout(bar)

        self.kind.activated.connect(lambda number: session.choose_kind(KINDS[number]))
        self.method.activated.connect(lambda _: session.choose_method(self.method.currentData()))
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self._flip, name))
        views.switched.connect(lambda name: self.tabs.button(list(TABS).index(name)).setChecked(True))
        session.setup_changed.connect(self._follow)
        session.pose_changed.connect(self._follow)

    def _flip(self, name: str, _: bool = False) -> None:
        self._session.set_pose(replace(self._session.pose, **{name: self.switches[name].isChecked()}))

    def _follow(self) -> None:
        session = self._session
        self.kind.setCurrentIndex(KINDS.index(session.kind))
        self.method.clear()
        for entry in methods_for(session.kind):
            self.method.addItem(entry.title, entry.name)
        self.method.setCurrentIndex(self.method.findData(session.setup.method))
        only_pages = session.holds_pages and session.index is None
        if only_pages:
            self.method.insertItem(0, "Page search")
            self.method.setCurrentIndex(0)
        allow(self.method, "Pages are searched with a method of their own." if only_pages else None)
        for name, switch in self.switches.items():
            switch.setVisible(session.kind == "symbols")
            switch.setChecked(getattr(session.pose, name))
            fixed = session.index is not None and name not in session.index.method.switches
            allow(switch, "This method has no such choice." if fixed else None)
