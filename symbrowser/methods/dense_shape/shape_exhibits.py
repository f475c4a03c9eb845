"""Pictures of how `dense-shape` sees a symbol, and of why two symbols match."""

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image, unit_rows
from symbrowser.core.exhibits import Atoms, Correspondences, Exhibit, InterestPoints, Overlay, SharedPart
from symbrowser.core.geometry import Box
from symbrowser.core.method import Pose
from symbrowser.features.cleaning import resized
from symbrowser.features.edge_contexts import RING_EDGES, edge_contexts, polar_histograms
from symbrowser.features.outline import POINTS, Outline
from symbrowser.matching.point_alignment import degrees_turned
from symbrowser.methods.dense_shape.poses import allowed_scores, fit_items
from symbrowser.methods.dense_shape.shape_codes import ShapeCoder

_SIDE = 320
_FILL = 0.86
"""The share of a picture's side that its symbol spans."""
_ROUNDS = 8
"""One round of fitting is enough to rank by, but leaves offsets that the eye would take for differences."""
_FLIP = np.diag([-1.0, 1, 1])


def edge_points(image: Image, outline: Outline, coder: ShapeCoder) -> InterestPoints:
    """Show the symbol in its own frame, since only there are the contexts' rings round."""
    to_picture = _framing(outline.edges[:2].T)
    contexts = edge_contexts(outline)
    projected = coder.project(contexts)
    codes = _codes(outline, coder)
    rebuilt = _unprojected(codes @ coder.atoms * np.linalg.norm(projected, axis=1)[:, None], coder)
    return InterestPoints(
        title="Edge points",
        caption=(
            f"The symbol is centred, scaled and partly unstretched. Each of {POINTS} points on its edges "
            "records where the other edges lie and which way they run (a shape context), and is rebuilt "
            "from a few atoms of the dictionary."
        ),
        image=_drawn(image, to_picture @ outline.to_frame),
        contour=_moved(outline.edges[:2].T, to_picture),
        points=_moved(outline.points[:2].T, to_picture),
        orientations=np.arctan2(outline.points[3], outline.points[2]),
        rings=np.tile(RING_EDGES * to_picture[0, 0], (POINTS, 1)),
        histograms=polar_histograms(contexts),
        codes=codes,
        reconstructions=polar_histograms(np.maximum(rebuilt + coder.dictionary["mean"], 0)),
    )


def comparison(
    images: tuple[Image, Image], outlines: tuple[Outline, Outline], coder: ShapeCoder, pose: Pose
) -> list[Exhibit]:
    """Align a hit (the second of each pair) with the query, in the best pose allowed."""
    codes, mirrored = coder.encode(outlines), np.array([0, 1])
    fit = fit_items(codes, codes, np.array([1, 1]), mirrored, coder.dictionary, _ROUNDS)
    scores = allowed_scores(fit.scores, fit.tilts, mirrored, pose)
    best = np.unravel_index(scores.argmax(), scores.shape)
    between_frames = (_FLIP if best[0] else np.eye(3)) @ np.vstack([fit.maps[best], [0, 0, 1]])
    to_query = np.linalg.inv(between_frames @ outlines[0].to_frame) @ outlines[1].to_frame
    shares = fit.agreements[best] * scores[best] / max(fit.agreements[best].sum(), 1e-9)
    return [
        _overlay(images, outlines, to_query),
        _correspondences(images, outlines, fit.partners[best], shares, coder),
    ]


def atom_pictures(coder: ShapeCoder, usage: Array) -> Atoms:
    return Atoms(
        noun="atom",
        caption=(
            "Each atom is a pattern of where more, and fewer, edges lie around a point than is usual. The "
            "second half of the dictionary mirrors the first."
        ),
        pictures=polar_histograms(_unprojected(coder.atoms, coder)),
        polar=True,
        usage=usage,
    )


def strongest_place(outline: Outline, coder: ShapeCoder, atom: int) -> Box:
    """Return the box, in the image's pixels, around the point that uses an atom most."""
    x, y = _in_image(outline, outline.points)[np.abs(_codes(outline, coder)[:, atom]).argmax()]
    reach = max(RING_EDGES[2] / np.sqrt(np.linalg.det(outline.to_frame)), 2)
    return Box(round(x - reach), round(y - reach), round(2 * reach), round(2 * reach))


def _overlay(images: tuple[Image, Image], outlines: tuple[Outline, Outline], to_query: Array) -> Overlay:
    ours, theirs = (_in_image(outline, outline.edges) for outline in outlines)
    to_picture = _framing(np.concatenate([ours, _moved(theirs, to_query)]))
    is_mirrored = np.linalg.det(to_query) < 0
    degrees = round(float(degrees_turned(to_query @ _FLIP if is_mirrored else to_query)))
    turn = (
        f"turned {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}"
        if degrees
        else "not turned"
    )
    hand = "mirrored, " if is_mirrored else ""
    return Overlay(
        title="Overlay",
        caption=f"The hit laid over the query: {hand}{turn}, and stretched to fit.",
        query=_drawn(images[0], to_picture),
        hit=_drawn(images[1], to_picture @ to_query),
    )


def _correspondences(
    images: tuple[Image, Image],
    outlines: tuple[Outline, Outline],
    partners: Array,
    shares: Array,
    coder: ShapeCoder,
) -> Correspondences:
    ours, theirs = (_in_image(outline, outline.points) for outline in outlines)
    here, there = np.append(np.arange(POINTS), partners[1]), np.append(partners[0], np.arange(POINTS))
    shares = shares.ravel()
    atoms = np.where(shares > 0, np.abs(_codes(outlines[0], coder)).argmax(axis=1)[here], -1)
    links = np.hstack([ours[here], theirs[there]])
    parts = [
        SharedPart(
            f"Atom {atom}", float(shares[atoms == atom].sum()), np.unique(links[atoms == atom], axis=0)
        )
        for atom in np.unique(atoms[atoms >= 0])
    ]
    return Correspondences(
        title="Matched points",
        caption=(
            "Lines join the points that pair up once the symbols are aligned, grouped by the query's main "
            f"atom there. The shares add up to {shares.sum():.3f}, the similarity of the two alone."
        ),
        query=images[0],
        hit=images[1],
        parts=sorted(parts, key=lambda part: -part.share),
    )


def _codes(outline: Outline, coder: ShapeCoder) -> Array:
    return coder.sparse_codes(unit_rows(coder.project(edge_contexts(outline)))).dense(len(coder.atoms))


def _unprojected(descriptors: Array, coder: ShapeCoder) -> Array:
    return descriptors @ np.linalg.pinv(coder.dictionary["axes"])


def _moved(places: Array, affine: Array) -> Array:
    return places @ affine[:2, :2].T + affine[:2, 2]


def _in_image(outline: Outline, oriented: Array) -> Array:
    return _moved(oriented[:2].T, np.linalg.inv(outline.to_frame))


def _framing(places: Array) -> Array:
    """Return the map that fits the places into a picture."""
    low, high = places.min(axis=0), places.max(axis=0)
    scale = _FILL * _SIDE / max(np.max(high - low), 1)
    x, y = _SIDE / 2 - scale * (low + high) / 2
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])


def _drawn(image: Image, to_picture: Array) -> Image:
    """Warp an image, with its paper made white so that its border does not show."""
    # A warp only samples, and would lose a large scan's thin lines.
    small, to_small = resized(image, min(1, 1.5 * np.linalg.norm(to_picture[:2, :2], 2)))
    if small.min() < small.max():
        paper = np.median(small[small > cv2.threshold(small, 0, 255, cv2.THRESH_OTSU)[0]])
        small = np.interp(small, [small.min(), paper], [0, 255]).astype(np.uint8)
    return cv2.warpAffine(small, (to_picture @ np.linalg.inv(to_small))[:2], (_SIDE, _SIDE), borderValue=255)
