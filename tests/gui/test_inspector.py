import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest

from symbrowser.core.exhibits import Correspondences, Exhibit, InterestPoints
from symbrowser.gui.exhibits.tabs import VIEWS
from symbrowser.gui.search.inspector import SUBJECTS
from symbrowser.gui.widgets.canvas import Canvas
from symbrowser.methods.registry import METHODS
from tests.gui.gestures import LEFT, PLAIN, choose_in, click_card, double_click_card, listed, press


def test_every_kind_of_exhibit_has_a_view():
    assert set(VIEWS) == set(Exhibit.__subclasses__())


@pytest.mark.parametrize("kind", ["symbols", "words"])
def test_every_method_fills_the_inspector_and_the_dictionary(kind, window, settle, request):
    window.session.open(request.getfixturevalue(f"{kind}_folder"))
    settle(window)
    for name in (name for name, entry in METHODS.items() if entry.kind == kind):
        press(window, "Ctrl+1")
        window.session.choose(method=name)
        settle(window)
        inspector = window.views.current.inspector
        for subject in SUBJECTS:
            inspector.show_subject(subject)
            settle(window)
            assert inspector.exhibits.exhibits, (name, subject)
            for number, exhibit in enumerate(inspector.exhibits.exhibits):
                inspector.exhibits.tabs.setCurrentIndex(number)
                assert type(inspector.exhibits.view) is VIEWS[type(exhibit)]
                window.repaint()
                assert window.minimumSizeHint().height() <= 690, (name, exhibit.title)
                assert window.minimumSizeHint().width() <= 1280, (name, exhibit.title)
        press(window, "Ctrl+3")
        settle(window)
        view = window.views.current
        has_atoms = view.atoms.grid.count > 0
        assert (
            has_atoms == (view.places.grid.count > 0) == (window.session.searcher.matcher.atoms() is not None)
        )


def test_a_click_chooses_a_point_and_hovering_lights_a_bin(window, search, settle):
    choose_in(window.top_bar.method, "SCIP + K-SVD")
    settle(window)
    view = search.inspector.exhibits.view
    canvas, exhibit = view.canvas, view.canvas.exhibit
    leftmost = exhibit.points[exhibit.points[:, 0].argmin()]
    QTest.mouseClick(canvas, LEFT, PLAIN, canvas.to_screen.map(QPointF(*leftmost)).toPoint())
    np.testing.assert_allclose(exhibit.points[canvas.point], leftmost, atol=1)
    area = view.histogram.area()
    QTest.mouseMove(view.histogram, (area.center() + QPointF(0.43, 0.1) * area.width()).toPoint())
    assert canvas.lit == (3, 0)


def test_a_bin_lights_the_contour_points_in_it():
    contour = np.array([[10, 13], [7, 10], [10, 11], [10, 30]], float)
    exhibit = InterestPoints(
        title="",
        caption="",
        image=np.zeros((1, 1)),
        contour=contour,
        points=np.array([[10.0, 10]]),
        orientations=np.array([1.0]),
        rings=np.array([[0, 2, 4]]),
        histograms=np.zeros((1, 2, 4)),
    )
    assert [exhibit.contour_in(0, *where).tolist() for where in ((1, 0), (1, 1), (0, 0), (1, 3))] == [
        [[10, 13]],
        [[7, 10]],
        [[10, 11]],
        [],
    ]


def test_the_shares_add_up_to_the_selected_hits_score(window, search, settle):
    choose_in(window.top_bar.method, "SCIP + K-SVD")
    settle(window)
    search.inspector.show_subject("Why it matches")
    click_card(search.hits.grid, 3)
    settle(window)
    (shared,) = (it for it in search.inspector.exhibits.exhibits if isinstance(it, Correspondences))
    assert sum(part.share for part in shared.parts) == pytest.approx(
        float(listed(search)[3].detail), abs=2e-3
    )


def test_a_place_that_uses_an_atom_is_one_double_click_from_a_search(window, search, settle):
    press(window, "Ctrl+3")
    settle(window)
    view = window.views.current
    click_card(view.atoms.grid, 3)
    settle(window)
    position = window.session.searcher.items.index(view.places.places[1].item)
    double_click_card(view.places.grid, 1)
    settle(window)
    assert window.views.current is search
    assert search.controller.answer.own == position


def test_zooming_keeps_the_point_under_the_cursor(qtbot):
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.resize(300, 200)
    canvas.set_scene(QRectF(0, 0, 50, 50))
    cursor = QPointF(120, 40)
    before, scale = canvas.to_scene(cursor), canvas.scale
    canvas.wheelEvent(
        QWheelEvent(
            cursor,
            cursor,
            QPoint(),
            QPoint(0, 480),
            Qt.MouseButton.NoButton,
            PLAIN,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
    )
    assert canvas.scale > 1.5 * scale
    assert canvas.to_scene(cursor).toTuple() == pytest.approx(before.toTuple())


def test_a_plots_axis_keeps_its_numbers_when_the_theme_changes(qtbot):
    from symbrowser.gui.theme import theme
    from symbrowser.gui.widgets.plot import Plot

    qtbot.addWidget(plot := Plot("Step", "Loss"))
    plot.setYRange(0.12, 0.2)
    theme.changed.emit()
    assert plot.getAxis("left").autoSIPrefixScale == 1
