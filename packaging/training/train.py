"""Trains the line finder and the reader, and writes them to resources/models.

    python packaging/training/train.py REAL_WRITING WORK

Run it again after a stop, and it goes on from its last checkpoint. resources/models/README.md has the rest.
"""

import argparse
from pathlib import Path

import cv2
import torch
from exporting import export_line_finder, export_reader
from fonts import load_fonts
from networks import LineFinder, Reader
from optimising import optimise
from page_lessons import PageCourse
from reader_course import ReaderCourse
from real_writing import RealWriting
from scribes import Scribes
from strip_lessons import StripLessons
from texts import Texts

from symbrowser.core.resources import resource
from symbrowser.features.text_strips import strip_of

_STRIPS_FOR_LOOKS = 60
"""One real strip in this many."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("real", type=Path, help="a folder of zips of transcribed strips")
    parser.add_argument("work", type=Path, help="a folder for the fonts and the checkpoints")
    parser.add_argument("--reader-steps", type=int, default=19_000, help="0 leaves the reader alone")
    parser.add_argument("--finder-steps", type=int, default=8_000, help="0 leaves the line finder alone")
    parser.add_argument("--output", type=Path, default=resource("models"))
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(1)
    arguments.output.mkdir(parents=True, exist_ok=True)
    real, scribes, texts = RealWriting(arguments.real), Scribes(load_fonts(arguments.work / "fonts")), Texts()
    if arguments.finder_steps:
        torch.manual_seed(0)
        finder = LineFinder()
        pages = PageCourse(finder, real, scribes, texts)
        optimise(finder, pages.loss_at, arguments.finder_steps, arguments.work / "finder.pt", str)
        export_line_finder(finder, arguments.output)
    if arguments.reader_steps:
        torch.manual_seed(0)
        reader = Reader()
        course = ReaderCourse(reader, real, StripLessons(real, scribes, texts), texts)
        optimise(reader, course.loss_at, arguments.reader_steps, arguments.work / "reader.pt", course.report)
        strips = [strip_of(written.ink, written.zone) for written in real.lessons[::_STRIPS_FOR_LOOKS]]
        export_reader(reader, strips, arguments.output)


if __name__ == "__main__":
    main()
