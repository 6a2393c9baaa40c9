import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio.textgrid import openTextgrid

from parrotlet.corpus.alignment_files import textgrid


@pytest.fixture(scope="module")
def read_back(tmp_path_factory):
    path = tmp_path_factory.mktemp("praat") / "clip.TextGrid"

    def read_back(tiers, seconds):
        path.write_text(textgrid(tiers, seconds), "utf-8")
        grid = openTextgrid(str(path), includeEmptyIntervals=True, reportingMode="error")
        assert (grid.minTimestamp, grid.maxTimestamp) == (0, seconds)
        return {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers}

    return read_back


def test_gaps_are_filled_and_labels_survive(read_back):
    tiers = {"words": [(0.00001, 0.1 + 0.2, '"Hi"'), (0.3, 1, "行"), (1.5, 2, "a\nb!")], "phones": []}
    assert read_back(tiers, 10) == {
        "words": [(0, 1e-5, ""), (1e-5, 0.3, '"Hi"'), (0.3, 1, "行"), (1, 1.5, ""), (1.5, 2, "a b!"), (2, 10, "")],
        "phones": [(0, 10, "")],
    }


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.floats(-1, 4), st.floats(0, 1)), max_size=8))
def test_intervals_touch_have_length_and_lose_no_label(read_back, spans):
    intervals = [(start, start + length, f"w{index}") for index, (start, length) in enumerate(sorted(spans))]
    read = read_back({"words": intervals}, 3)["words"]
    assert (read[0][0], read[-1][1]) == (0, 3)
    assert all(start < end for start, end, _ in read)
    assert all(one[1] == two[0] for one, two in itertools.pairwise(read))
    assert " ".join(label for *_, label in read).split() == [label for *_, label in intervals]


def test_no_length_is_refused():
    with pytest.raises(ValueError, match="cannot last"):
        textgrid({"words": []}, 0)
