import gc
import os
import weakref

import pytest

from dashboard.session import keeper as keeping
from dashboard.session import searching
from dashboard.session.keeper import Keeper
from dashboard.session.shelf import Shelf
from tests.dashboard.tables import ENDLESS, chain, learned, opened


@pytest.fixture
def open_tabs():
    return {"tab"}


@pytest.fixture
def start_server(tmp_path, open_tabs, monkeypatch):
    monkeypatch.setattr(keeping, "KEEP_SECONDS", 0)
    return lambda most_bytes=1e9: Keeper(
        Shelf(tmp_path / "saved", most_bytes), open_tabs.__contains__
    )


def test_work_outlives_the_server_and_is_offered_to_its_browser_alone(start_server):
    first = start_server()
    session = first.show("tab", "mine", learned(chain()))
    session.forms.check.folds = 7
    first.tend()
    second = start_server()
    assert not second.offers("yours") and not second.reopen("other", "yours", session.id)
    [offer] = second.offers("mine")
    again = second.reopen("tab", "mine", offer.id)
    assert again.result.edges == session.result.edges and again.forms == session.forms
    assert again.source == session.source


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a user's data folder private")
def test_saved_work_is_private_and_deleting_leaves_no_file(start_server, tmp_path):
    keeper = start_server()
    session = keeper.show("tab", "mine", learned(chain()))
    keeper.tend()
    paths = list(tmp_path.rglob("*"))
    assert len(paths) > 5 and not any(path.stat().st_mode & 0o077 for path in paths)
    keeper.delete("mine", session.id)
    keeper.tend()
    assert not keeper.offers("mine") and not any(path.is_file() for path in tmp_path.rglob("*"))


def test_work_that_another_table_replaced_can_be_had_back(start_server):
    keeper = start_server()
    first = keeper.show("tab", "mine", learned(chain()))
    edges = first.result.edges
    keeper.show("tab", "mine", opened(chain("xyz")))
    keeper.tend()
    assert keeper.reopen("tab", "mine", first.id).result.edges == edges


def test_past_the_cap_the_oldest_work_goes_and_work_too_large_says_so(start_server, tmp_path):
    def size():
        return sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())

    keeper, ids = start_server(), []
    for seed in range(4):
        ids.append(keeper.show("tab", "mine", learned(chain(seed=seed))).id)
        keeper.tend()
        keeper.shelf.most_bytes = min(keeper.shelf.most_bytes, 2.5 * size())
    assert {each.id for each in keeper.offers("mine")} == set(ids[2:])
    large = keeper.show("tab", "mine", opened(chain(rows=20_000)))
    keeper.tend()
    assert "larger than" in large.unsaved and size() <= keeper.shelf.most_bytes


def test_a_closed_tabs_job_goes_on_and_its_memory_is_then_freed(start_server, open_tabs):
    keeper = start_server()
    session = keeper.show("tab", "mine", opened(chain(), **ENDLESS))
    searching.learn(session)
    open_tabs.clear()
    keeper.tend()
    job = session.jobs.get(searching.LEARN)
    assert job.running and not job.stopping and keeper.offers("mine")[0].running
    while job.partial is None:
        assert not job.wait(0.01)
    job.stop()
    session.jobs.wait()
    table = weakref.ref(session.table)
    keeper.tend()
    gc.collect()
    assert table() is None and keeper.offers("mine")[0].runs == 1


def test_a_damaged_copy_gives_a_message(start_server, tmp_path):
    keeper = start_server()
    session = keeper.show("tab", "mine", learned(chain()))
    keeper.tend()
    next(tmp_path.rglob("work")).write_bytes(b"PK")
    assert "damaged" in start_server().session("tab", "mine", session.id).refusal
