import pytest


@pytest.fixture(scope="module")
def all_files_are_long():
    """Has `compact=True` read even a tiny file in pieces."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("k2ga_core.data.delimited.LONG_BYTES", 0)
        patch.setattr("k2ga_core.data.pieces.PIECE_BYTES", 300)
        yield
