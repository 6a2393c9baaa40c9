import pytest

import parrotlet
from parrotlet.text.tokens import parse_tokens, tokens_of


def test_marks_and_spaces_stand_as_in_training():
    tokens = tokens_of(parrotlet.read("Stop—look, 21 cats!"))
    assert [phone.symbol for phone in tokens.phones if phone.symbol in "^$ ,!—"] == list("^—,   !$")
    assert tokens.phones[slice(*tokens.words[1])] == parse_tokens("l ʊ/1 k")
    assert [tokens.phones[index].symbol for index in tokens.inner_marks] == ["—", ","]


@pytest.mark.parametrize(("text", "count"), [("二二二", 2), ("服务", 0), ("Oh oh seven.", 1), ("See each.", 0)])
def test_only_bare_vowels_count_as_repeats(text, count):
    assert len(tokens_of(parrotlet.read(text)).repeats) == count
