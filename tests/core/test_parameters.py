from dataclasses import dataclass

import pytest

from symbrowser.core.errors import UsageError
from symbrowser.core.parameters import Stage, parameter, settings_of, with_settings


@dataclass(frozen=True)
class Example:
    rings: int = parameter(4, "Rings", "", Stage.DESCRIBE, limits=(1, 8))
    epsilon: float = parameter(0.1, "Error", "", Stage.TRAIN, limits=(0, 1))
    exact: bool = parameter(False, "Exact", "", Stage.ENCODE)
    features: str = parameter("lgh", "Features", "", Stage.SEARCH, choices=("lgh", "zoning"))


def test_text_is_read_as_users_type_it():
    typed = {"rings": " 8", "epsilon": "1e-2", "exact": "Yes", "features": "ZONING"}
    assert with_settings(Example(), typed) == Example(8, 0.01, True, "zoning")


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("rings", "9", "from 1 to 8"),
        ("rings", "2.5", "a whole number"),
        ("epsilon", "nan", "from 0 to 1"),
        ("epsilon", "0,1", "a number"),
        ("exact", "perhaps", "true or false"),
        ("features", "hog", "lgh, zoning"),
        ("ring", "2", "rings, epsilon"),
    ],
)
def test_a_bad_setting_says_what_is_allowed(name, value, remedy):
    with pytest.raises(UsageError, match=remedy):
        with_settings(Example(), {name: value})


def test_a_stage_depends_on_the_earlier_ones_only():
    assert settings_of(Example(), Stage.TRAIN) == {"rings": 4, "epsilon": 0.1}
