import pytest


@pytest.fixture(scope="module")
def all_files_are_long():
    """Has `compact=True` read even a tiny file in pieces."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("k2ga_core.reading.delimited.LONG_BYTES", 0)
        patch.setattr("k2ga_core.reading.pieces.PIECE_BYTES", 300)
        yield
