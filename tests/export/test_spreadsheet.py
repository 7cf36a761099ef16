import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k2ga_core.export.spreadsheet import safe_csv, unescape


def read(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("kind", [object, "str", "category"])
def test_formulas_are_escaped_in_cells_names_and_the_index_and_numbers_are_not(kind):
    cells = pd.Series(["=1+1", " @x", "-1.5", None], dtype=kind)
    frame = pd.DataFrame({"+a": cells, "n": -2}).set_axis(pd.Index(list("-abc"), name="=i"))
    assert read(safe_csv(frame, index=True)) == [
        ["'=i", "'+a", "n"],
        ["'-", "'=1+1", "-2"],
        ["a", "' @x", "-2"],
        ["b", "-1.5", "-2"],
        ["c", "", "-2"],
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("'=+-@ 1a,\"\t\r\né", max_size=5))
def test_any_text_comes_back(text):
    (name,), (cell,) = read(safe_csv(pd.DataFrame({text: [text]})))
    assert unescape(name) == unescape(cell) == text
    assert not cell.lstrip().startswith(("=", "@"))
