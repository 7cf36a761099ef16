import pytest


@pytest.fixture(scope="module")
def all_files_are_long():
    """Has `compact=True` make dictionaries even of a tiny file."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("k2ga_core.reading.delimited.LONG_BYTES", 0)
        yield
