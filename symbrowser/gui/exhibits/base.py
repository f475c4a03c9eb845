"""What every exhibit's view is."""

from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from symbrowser.core.exhibits import Exhibit

E = TypeVar("E", bound=Exhibit)


class ExhibitView(QWidget, Generic[E]):
    """Made once and reused, because making widgets is slower than a query."""

    def show_exhibit(self, exhibit: E) -> None:
        raise NotImplementedError
