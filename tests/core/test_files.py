import csv
import errno

import pytest

from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import replacing, save_csv


def test_a_full_disk_leaves_the_earlier_file_and_no_draft(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("earlier")
    with pytest.raises(SymbrowserError, match=r"kept\.txt: No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept.txt", "earlier")]


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    save_csv(tmp_path / "t.csv", ["a", "b", "c", "d"], [["=1+1", "@x", -0.5, 'Køb, "א"']])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == ["'=1+1", "'@x", "-0.5", 'Køb, "א"']
