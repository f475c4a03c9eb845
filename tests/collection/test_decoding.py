import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from symbrowser.collection.decoding.frames import Frame, as_image, read_image
from symbrowser.collection.listing import File
from symbrowser.core.errors import ImageError
from tests.collection.drawing import flag, ring, save, write

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'


def size_of(path):
    return Frame(File.at(path)).size()


def on_transparency(image, colour):
    return np.dstack([np.broadcast_to(np.uint8(colour), (*image.shape, 3)), 255 - image])


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("A.PNG", "L", {}),
        ("a.png", "1", {}),
        ("a.png", "P", {}),
        ("a.png", "RGBA", {}),
        ("a.tif", "1", {"compression": "group4"}),
        ("a.tif", "CMYK", {}),
        ("a.tif", "F", {}),
        ("a.bmp", "RGB", {}),
        ("a.gif", "P", {}),
        ("a.pbm", "1", {}),
        ("a.pgm", "L", {}),
        ("a.webp", "RGB", {"lossless": True}),
        ("a.jp2", "L", {}),
        ("a.pdf", "1", {"resolution": 300}),
        ("really-a-png.jpg", "L", {"format": "PNG"}),
    ],
)
def test_lossless_formats_give_the_same_pixels(tmp_path, name, mode, options, negative):
    picture = Image.fromarray(255 - flag() if negative else flag()).convert(mode)
    path = save(tmp_path / name, picture, **options)
    assert np.array_equal(read_image(path), flag())
    assert size_of(path) == (90, 60)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg_keeps_the_ink(tmp_path, mode):
    path = save(tmp_path / "a.jpg", Image.fromarray(flag()).convert(mode), quality=95)
    assert np.array_equal(read_image(path) < 128, flag() < 128)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png", "a.webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_orientation_is_applied_to_pixels_and_size(tmp_path, name, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    lossy = {"quality": 95} if name in ("a.jpg", "a.webp") else {}
    path = save(tmp_path / name, np.rot90(flag(), turns), exif=exif, **lossy)
    assert np.array_equal(read_image(path) < 128, flag() < 128)
    assert size_of(path) == (90, 60)


def test_sixteen_bits_match_their_eight_bit_twin(tmp_path):
    deep = save(tmp_path / "a.png", np.where(flag(), 60000, 8000).astype(np.uint16))
    assert np.array_equal(read_image(deep), np.where(flag(), 233, 31))


def test_twelve_bits_stored_in_sixteen_are_stretched(tmp_path):
    path = save(tmp_path / "a.tif", np.where(flag(), 4000, 300).astype(np.uint16))
    assert np.array_equal(read_image(path), flag())


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (255, 255, 0)])
@pytest.mark.parametrize("drawing", [ring(), flag()])
def test_ink_of_any_colour_on_transparency_matches_its_twin(tmp_path, drawing, colour):
    assert np.array_equal(read_image(save(tmp_path / "a.png", on_transparency(drawing, colour))), drawing)


def test_white_and_dark_strokes_on_transparency_are_both_ink():
    pixels = on_transparency(flag(), (255, 255, 255))
    pixels[:, :15, :3] = (0, 0, 120)
    assert np.array_equal(as_image(pixels), flag())


def test_a_white_fill_on_transparency_is_paper():
    disc = cv2.circle(np.zeros((64, 64), np.uint8), (32, 32), 21, 255, -1)
    assert np.array_equal(as_image(np.dstack([ring(), disc | ~ring()])), ring())


def test_clear_corners_of_a_negative_are_not_ink():
    alpha = np.full_like(flag(), 255)
    alpha[:4, :4] = 0
    assert np.array_equal(as_image(np.dstack([255 - flag(), alpha])), flag())


def test_yellow_on_white_has_full_contrast():
    picture = ImageOps.colorize(Image.fromarray(flag()), "yellow", "white")
    assert np.array_equal(as_image(np.asarray(picture)), flag())


@pytest.mark.parametrize(
    "array", [flag() < 128, flag() / 255, flag().astype(int), flag()[..., None], ~flag()]
)
def test_arrays_of_any_type_convert_and_stay_untouched(array):
    before = array.copy()
    assert np.array_equal(as_image(array), flag())
    assert np.array_equal(array, before)


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((0, 4)), np.zeros((4, 4, 7)), np.array([["a"]])])
def test_other_arrays_are_refused(array):
    with pytest.raises(ImageError, match="not an image"):
        as_image(array)


@pytest.mark.parametrize(
    "blank", [np.full((9, 9), 255), np.zeros((9, 9)), np.zeros((9, 9, 4)), np.full((9, 9), np.nan)]
)
def test_a_blank_has_no_ink(blank):
    with pytest.raises(ImageError, match="no ink"):
        as_image(blank)


def test_a_large_colour_image_is_the_same_across_strips(tmp_path):
    sheet = np.tile(flag(), (40, 25))
    assert np.array_equal(read_image(save(tmp_path / "a.bmp", np.dstack([sheet] * 3))), sheet)


def test_a_poster_sized_colour_jpeg_opens(tmp_path):
    poster = Image.new("RGB", (7016, 9921), "ivory")
    poster.paste("navy", (100, 200, 400, 260))
    image = read_image(save(tmp_path / "a.jpg", poster))
    assert cv2.boundingRect((image < 128).view(np.uint8)) == (100, 200, 300, 60)


def test_a_truncated_jpeg_is_refused(tmp_path):
    path = save(tmp_path / "a.jpg", np.tile(flag(), (4, 4)))
    path.write_bytes(path.read_bytes()[:-600])
    with pytest.raises(ImageError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize("side", [25_000, 2_000_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    content = bytearray(save(tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ImageError, match="600 megapixels"):
        read_image(tmp_path / "a.png")


def test_a_page_is_named_by_its_number(tmp_path):
    save(tmp_path / "scan.tif", save_all=True, append_images=[Image.fromarray(ring())])
    assert np.array_equal(read_image(tmp_path / "scan.tif#2"), ring())
    with pytest.raises(ImageError, match="no page 3"):
        read_image(tmp_path / "scan.tif#3")


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('width="24" height="12"', (256, 128)),
        ('viewBox="0 0 24 12"', (256, 128)),
        ('width="100%" height="100%" viewBox="0,0,24,12"', (256, 128)),
        ('width="2in" height="25.4mm" viewBox="0 0 24 12"', (400, 200)),
    ],
)
def test_svg_is_drawn_at_a_useful_size(tmp_path, attributes, size):
    path = write(
        tmp_path / "a.svg", SVG.format(attributes, '<rect x="6" y="3" width="3" height="6" fill="#fff"/>')
    )
    ink = read_image(path) < 128
    assert ink.shape[::-1] == size == size_of(path)
    assert cv2.boundingRect(ink.view(np.uint8)) == (size[0] / 4, size[1] / 4, size[0] / 8, size[1] / 2)


def test_svg_text_is_drawn_even_in_an_unknown_font(tmp_path):
    text = '<text x="20" y="80" font-size="60" font-family="No Such Font">Ab</text>'
    ink = read_image(write(tmp_path / "a.svg", SVG.format('viewBox="0 0 300 100"', text))) < 128
    assert ink[30:82, 20:110].sum() == ink.sum() > 300


@pytest.mark.parametrize(
    ("attributes", "content", "reason"),
    [
        ('width="90000" height="90000"', "", "megapixels"),
        ("", "", "no size"),
        ('viewBox="0 0 9 9"', '<image href="other.png"/>', "links to another"),
    ],
)
def test_unusable_svg_says_why(tmp_path, attributes, content, reason):
    with pytest.raises(ImageError, match=reason):
        read_image(write(tmp_path / "a.svg", SVG.format(attributes, content)))


def vector_pdf(path, page="/MediaBox[0 0 144 72]"):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R{page}/Contents 4 0 R>>",
        "<</Length 16>>stream\n18 36 36 18 re f\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return write(path, f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF")


@pytest.mark.parametrize(("rotation", "box"), [(0, (50, 50, 100, 50)), (90, (100, 50, 50, 100))])
def test_a_vector_pdf_is_drawn_at_200_dpi(tmp_path, rotation, box):
    image = read_image(vector_pdf(tmp_path / "a.pdf", f"/MediaBox[0 0 144 72]/Rotate {rotation}"))
    assert cv2.boundingRect((image < 128).view(np.uint8)) == pytest.approx(box, abs=1)


def test_an_enormous_pdf_page_is_refused(tmp_path):
    with pytest.raises(ImageError, match="megapixels"):
        read_image(vector_pdf(tmp_path / "a.pdf", "/MediaBox[0 0 14000 14000]"))
