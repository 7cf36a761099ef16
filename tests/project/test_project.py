import errno
import io
import json
import os
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import k2ga_core as k2ga
from k2ga_core import limits
from k2ga_core.settings import Settings
from tests.project import example

fuzzed = settings(max_examples=120, deadline=None, derandomize=True, phases=[Phase.generate])


@pytest.fixture(scope="module")
def project():
    return example.project()


@pytest.fixture(scope="module")
def saved(project):
    return project.to_bytes()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, method=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def parquet(table, compression="none"):
    stream = io.BytesIO()
    pq.write_table(table, stream, compression=compression, store_schema=False)
    return stream.getvalue()


def test_everything_comes_back(project, tmp_path):
    project.save(tmp_path / "work.k2ga")
    found = k2ga.load(tmp_path / "work.k2ga")
    pd.testing.assert_frame_equal(found.table, project.table)
    assert (found.name, found.read_options) == ("weather.csv", {"separator": ";"})
    assert vars(found.settings) == vars(project.settings)
    for before, after in zip(project.runs, found.runs, strict=True):
        assert (after.score, dict(after.graph.edges)) == (before.score, dict(before.graph.edges))
        assert after.history.equals(before.history)
        assert after.connection_probabilities.equals(before.connection_probabilities)
        assert after.network.query("wet").equals(before.network.query("wet"))
    (tuned, resampled, checked), before = found.studies, project.studies
    assert tuned.trials.equals(before[0].trials) and tuned.gain == before[0].gain
    assert tuned.best_settings == before[0].best_settings
    assert resampled.edges.equals(before[1].edges)
    assert checked.folds.equals(before[2].folds) and checked.roc.equals(before[2].roc)


@pytest.mark.parametrize("version", [1, 2])
def test_the_kept_file_of_each_version_opens_whole(version):
    found = k2ga.load(example.kept_file(version))
    assert found.table.shape == (120, 4) and found.table["wet"].dtype == "category"
    assert vars(found.settings) == vars(found.settings.but(generations=2, **example.KEYWORDS))
    assert (found.settings.population_size, found.settings.patience) == (10, 100)
    assert [list(run.graph)[2] for run in found.runs] == ["minutes", "traffic"]
    run = found.runs[1]
    assert run.graph["rain"]["wet"]["required"] and len(run.history) and len(run.columns) == 4
    assert run.network.query("wet", {"rain": "yes"}).max() > 0.8
    tuned, resampled, checked = found.studies
    assert tuned.done == 4 and len(tuned.extend(2).trials) == 6
    assert len(resampled.graphs) == 5 and resampled.consensus().graph.has_edge("rain", "wet")
    assert checked.confusion.sum(axis=None) == 120


def test_a_reopened_study_continues_as_if_it_had_never_stopped():
    table = example.table()
    saved = k2ga.Project(table[:50], studies=[k2ga.tune(table, trials=10, folds=2)]).to_bytes()
    (study,) = k2ga.load(saved).studies
    assert study.extend(5).trials.equals(k2ga.tune(table, trials=15, folds=2).trials)


def test_a_starting_heatmap_and_odd_column_choices_are_kept():
    heatmap = pd.DataFrame([[0, 1.0], [2.0, 0]], ["a", "b"], ["a", "b"])
    choices = {"$": {"merge": {1: [2, 3]}, "cuts": [pd.Timestamp("2020-01-01"), np.inf]}}
    given = Settings.of(initial_connections=heatmap, columns=choices, filters={"a": [None]})
    found = k2ga.load(k2ga.Project(example.table(), settings=given).to_bytes()).settings
    assert found.initial_connections.equals(heatmap)
    assert (found.columns, found.filters) == (choices, {"a": [None]})


def test_the_file_is_only_json_and_parquet(saved):
    for name, content in members_of(saved).items():
        if name.endswith(".json"):
            assert json.loads(content, parse_constant=pytest.fail)
        else:
            assert name.endswith(".parquet") and pq.read_table(io.BytesIO(content)) is not None


def test_a_full_disk_gives_a_message_and_harms_no_file(project, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "work.k2ga").write_bytes(b"earlier work")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(k2ga.K2GAError, match="No space left"):
        project.save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"earlier work"]


def test_each_kind_of_wrong_file_is_named(saved, tmp_path):
    newer = {"format.json": json.dumps({"format": "k2ga-project", "version": 99})}
    for source, words in [
        (saved[:-100], "is damaged"),
        (b"a,b\n1,2\n", "not a K2GA project"),
        (zipped({"a.txt": "a"}), "a zip archive, but not"),
        (zipped(newer), "version 99.*Upgrade"),
        (tmp_path / "absent.k2ga", "No such file"),
        (None, "takes a path"),
    ]:
        with pytest.raises(k2ga.K2GAError, match=words):
            k2ga.load(source)


def test_a_path_in_the_tables_place_is_not_read(saved, tmp_path):
    (other := tmp_path / "other.csv").write_text("a,b\n1,2\n")
    members = members_of(saved)
    members["project.json"] = json.dumps(
        json.loads(members["project.json"]) | {"table": str(other)}
    )
    with pytest.raises(k2ga.K2GAError, match="table is missing"):
        k2ga.load(zipped(members))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: bytes(20_000_000), "the limit"),
        (lambda: parquet(pa.table({"a": np.zeros(2_000_000)})), "the limit"),
        (lambda: parquet(pa.table({"a": pa.array(["a" * 9999]).take([0] * 2000)})), "the limit"),
        (lambda: parquet(pa.table({"a": [1]}), "zstd"), "compressed column"),
        (lambda: parquet(pa.table({"a": [[1]]})), "nested column"),
    ],
)
def test_a_small_file_that_could_unpack_to_too_much_is_refused(saved, monkeypatch, content, words):
    bomb = zipped(members_of(saved) | {"project/0.parquet": content()}, zipfile.ZIP_DEFLATED)
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000_000)
    assert len(bomb) < 200_000 and k2ga.load(saved).runs
    with pytest.raises(k2ga.K2GAError, match=words):
        k2ga.load(bomb)


def test_a_project_too_large_to_open_is_not_saved(project, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(k2ga.K2GAError, match="the limit"):
        project.to_bytes()


def opens_or_is_refused(content):
    """Only K2GAError may come out, whether of opening the file or of using what it holds."""
    try:
        found = k2ga.load(content)
        for run in found.runs:
            assert run.network.graph.size() == len(run.edges)
        assert all(repr(study) for study in found.studies)
        assert k2ga.load(found.to_bytes()).table.shape == found.table.shape
    except k2ga.K2GAError as refusal:
        assert "\n" not in str(refusal)


def spliced(data, content):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        patch = data.draw(st.binary(min_size=1, max_size=4))
        content = (
            content[:start] + patch + content[start + data.draw(st.sampled_from([len(patch), 0])) :]
        )
    return content


@fuzzed
@given(st.data())
def test_damaged_bytes_give_only_refusals(saved, data):
    opens_or_is_refused(spliced(data, saved))


@fuzzed
@given(st.data())
def test_a_damaged_or_swapped_member_gives_only_refusals(saved, data):
    members = members_of(saved)
    name, other = (data.draw(st.sampled_from(sorted(members))) for _ in range(2))
    members[name] = members[other] if data.draw(st.booleans()) else spliced(data, members[name])
    opens_or_is_refused(zipped(members))


def slots(node):
    for key in range(len(node)) if isinstance(node, list) else node:
        yield node, key
        if isinstance(node[key], list | dict):
            yield from slots(node[key])


JSON = st.recursive(
    st.sampled_from([None, True, 0, -1, 2, 0.5, 10**12, 1e308, "", "wet", "object", "U999999999"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("$a"), inner),
    max_leaves=4,
)


@fuzzed
@given(st.data())
def test_any_change_to_the_json_gives_only_refusals(saved, data):
    members = members_of(saved)
    name = data.draw(st.sampled_from([name for name in members if name.endswith(".json")]))
    document = json.loads(members[name])
    node, key = data.draw(st.sampled_from(list(slots(document))))
    if data.draw(st.booleans()):
        node[key] = data.draw(JSON)
    else:
        del node[key]
    opens_or_is_refused(zipped(members | {name: json.dumps(document)}))


@fuzzed
@given(st.data())
def test_any_change_to_a_parquet_column_gives_only_refusals(saved, data):
    members = members_of(saved)
    name = data.draw(st.sampled_from([name for name in members if name.endswith(".parquet")]))
    table = pq.read_table(io.BytesIO(members[name]))
    cell = data.draw(st.sampled_from([None, -1, 200, 2**40, float("nan"), "a", True]))
    if table.num_columns:
        place = data.draw(st.integers(0, table.num_columns - 1))
        table = table.set_column(place, table.column_names[place], pa.array([cell] * len(table)))
    opens_or_is_refused(zipped(members | {name: parquet(table[data.draw(st.integers(0, 1)) :])}))
