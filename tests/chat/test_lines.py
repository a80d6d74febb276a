import random
import unicodedata

import pytest
from prompt_toolkit.utils import get_cwidth

from evarium.client.chat.joining import name_for
from evarium.client.chat.lines import CONTINUED, Line
from evarium.protocols.envelope import NAME

AWKWARD = "ab  漢é\u0301🙂\n\r\t\x1b\x9b\x07\u2028\u202e"


@pytest.mark.parametrize("seed", range(20))
def test_every_row_fits_has_a_margin_and_loses_no_letter(seed):
    rng = random.Random(seed)
    for _ in range(30):
        text, columns = "".join(rng.choices(AWKWARD, k=rng.randrange(200))), rng.randint(12, 90)
        rows = list(Line("said", text, "eve").rows(columns))
        assert [margin for margin, _ in rows] == ["eve: "] + [CONTINUED] * (len(rows) - 1)
        assert all(get_cwidth(margin + row) < columns for margin, row in rows)
        shown = "".join(row for _, row in rows)
        assert not {unicodedata.category(each) for each in shown} & {"Cc", "Cf", "Zl"}
        assert [*filter(str.isalpha, shown)] == [*filter(str.isalpha, text)]


def test_rows_break_between_words():
    rows = Line("nearby", "one two three four five six", "eve").rows(24)
    assert ["".join(row) for row in rows] == ["eve (nearby): one two", "  | three four five six"]


@pytest.mark.parametrize(
    ("login", "name"),
    [("Zoë.K", "zoe-k"), ("LAB\\ada", "lab-ada"), ("漢", "guest"), ("world", "guest"), ("_x", "x")],
)
def test_a_login_becomes_a_name(login, name):
    assert name_for(login) == name
    assert NAME.fullmatch(name)
