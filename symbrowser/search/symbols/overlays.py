"""Exhibits that show how a symbol was matched on a page."""

from collections.abc import Callable

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.exhibits import Exhibit, Overlay, Picture
from symbrowser.core.geometry import Box
from symbrowser.features.page_edges import ink_of
from symbrowser.search.symbols.template import Template, pose_of, rotation

_SIDE = 320
_SURROUND = 0.15


def show_template(image: Image, template: Template) -> list[Exhibit]:
    to_view, size = _view_of(image)
    picture = cv2.cvtColor(255 - _drawn(image, to_view, size) // 4, cv2.COLOR_GRAY2RGB)
    places = (
        to_view @ _to_query(template) @ np.vstack([template.points[:2], np.ones(template.points.shape[1])])
    )
    directions = np.degrees(np.arctan2(template.points[3], template.points[2]) + template.angle) % 180
    shades = np.stack(np.broadcast_arrays(directions, 230, 200), axis=1).astype(np.uint8)
    for place, colour in zip(places[:2].T, cv2.cvtColor(shades[None], cv2.COLOR_HSV2RGB)[0], strict=True):
        cv2.circle(picture, np.rint(place).astype(int).tolist(), 2, colour.tolist(), -1, cv2.LINE_AA)
    caption = (
        "The search looks for this outline: points along the ink's edges, coloured by their orientation."
    )
    return [Picture(title="Edges", caption=caption, image=picture)]


def show_fit(image: Image, template: Template, frame: Array, crop: Callable[[Box], Image]) -> list[Exhibit]:
    """Lay a hit over the query. `frame` maps the template's frame to the page, which `crop` reads."""
    to_view, size = _view_of(image)
    to_page = np.vstack([frame, (0, 0, 1)]) @ np.linalg.inv(to_view @ _to_query(template))
    corners = to_page[:2] @ np.array([(0, 0, 1), (size[0], 0, 1), (0, size[1], 1), (*size, 1)]).T
    start = np.maximum(corners.min(axis=1), 0).astype(int)
    region = crop(Box(*start.tolist(), *(np.ceil(corners.max(axis=1)).astype(int) - start).tolist()))
    to_page[:2, 2] -= start

    pose = pose_of(template, frame[None])
    mirrored = "mirrored, " if pose.mirrored[0] else ""
    caption = (
        f"The hit is {mirrored}turned by {-np.degrees(pose.angle[0]):z.0f}° and {pose.scale[0]:.2f} times "
        "the size. Here it is fitted back onto the example."
    )
    query, hit = 255 - _drawn(image, to_view, size), 255 - _drawn(region, np.linalg.inv(to_page), size)
    return [Overlay(title="Overlay", caption=caption, query=query, hit=hit)]


def _to_query(template: Template) -> Array:
    return np.vstack(
        [np.column_stack([rotation(template.angle) * template.size, template.centre]), (0, 0, 1)]
    )


def _view_of(image: Image) -> tuple[Array, list[int]]:
    """Return the map from the query's pixels to a picture with room round it, and that picture's size."""
    margin = _SURROUND * max(image.shape)
    zoom = _SIDE / (max(image.shape) + 2 * margin)
    size = [round((side + 2 * margin) * zoom) for side in image.shape[::-1]]
    return np.array([(zoom, 0, margin * zoom), (0, zoom, margin * zoom), (0, 0, 1)]), size


def _drawn(image: Image, to_view: Array, size: list[int]) -> Image:
    ink, linear = ink_of(image), to_view[:2, :2]
    if (shrinking := round(abs(np.linalg.det(linear)) ** -0.5)) > 1:
        ink = cv2.blur(ink, (shrinking, shrinking))
    shift = to_view[:2, 2] + linear @ (0.5, 0.5) - 0.5  # OpenCV puts pixels' centres at whole numbers
    return cv2.warpAffine(ink, np.column_stack([linear, shift]), size)
