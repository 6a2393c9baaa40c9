import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parrotlet.evaluation.error_rate import compare


@pytest.mark.parametrize(
    ("language", "sentence", "transcript", "errors", "units", "misheard", "mistaken"),
    [
        ("en", "It’s a well-made chair!", "its a well made chair", 0, 5, [], []),
        ("en", "The boat is late.", "The coat is late.", 1, 4, ["boat"], ["coat"]),
        ("en", "The boat is very late.", "boat is late now", 3, 5, None, None),
        ("en", "The boat is late.", "The boat is is late", 1, 4, [], ["is"]),
        ("en", "The boat left.", "", 3, 3, ["The", "boat", "left"], []),
        ("en", "Dr. Lee paid $4.", "doctor lee paid four dollars", 0, 5, [], []),
        ("en", "Dr. Lee paid $4.", "Dr. Lee paid $4.", 0, 5, [], []),
        ("en", "He paid $4 today.", "He paid $5 today.", 1, 5, ["$4"], ["$5"]),
        ("en", "The rest, i.e. the boat.", "the rest i e the boat", 0, 6, [], []),
        ("en", "The rest, i.e. the boat.", "The rest, that is, the coat.", 1, 6, ["boat"], ["coat"]),
        ("en", "The rest, i.e. the boat.", "the rest the boat", 2, 6, ["i.e."], []),
        ("en", "Fish, e.g. cod, i.e. food.", "fish eg cod that is food", 0, 7, [], []),
        ("en", "Cod, hake, etc. sell.", "cod hake etcetera sell", 0, 5, [], []),
        ("en", "It took ten days.", "It took 10 days.", 1, 4, ["ten"], ["10"]),
        ("zh", "外面下雨了，别忘了带伞。", "外面下雨了,別忘了帶傘", 0, 10, [], []),
        ("zh", "他在买菜。", "她再卖菜", 0, 4, [], []),
        ("zh", "我们，去动物园。", "我们去植物园", 1, 6, ["动"], ["植"]),
        ("zh", "今天29度。", "今天二十九度", 0, 6, [], []),
    ],
)
def test_errors_are_counted_and_placed(language, sentence, transcript, errors, units, misheard, mistaken):
    recognition = compare(sentence, transcript, language)
    assert (recognition.errors, recognition.units) == (errors, units)
    if misheard is not None:
        assert [sentence[slice(*span)] for span in recognition.misheard] == misheard
        assert [transcript[slice(*span)] for span in recognition.mistaken] == mistaken


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("ab Z9_'，。é好行傘〇㐂𠀀兙😀한", max_size=12), st.sampled_from(["好的。", "有3个。"]))
def test_any_transcript_gets_spans_inside_it(transcript, sentence):
    recognition = compare(sentence, transcript, "zh")
    assert all(0 <= start < end <= len(transcript) for start, end in recognition.mistaken)
    assert recognition.errors >= len(recognition.mistaken)
