import pytest

from parrotlet.documents.prompts import read_prompts
from parrotlet.errors import InputError, ParrotletWarning

ROWS = [("hi", 'Well, say "hi".', ""), ("bye", "One; two", "finch")]


def cells(table):
    prompts = read_prompts(table)
    assert not any(prompt.fault for prompt in prompts)
    return [(prompt.name, prompt.text, prompt.voice) for prompt in prompts]


@pytest.mark.parametrize(
    "table",
    [
        'name,text,voice\nhi,"Well, say ""hi"".",\nbye,One; two,finch\n',
        'hi,"Well, say ""hi""."\r\nbye,One; two,finch',
        'hi;"Well, say ""hi"".";\rbye;"One; two";finch\r;;\r',
        'hi\tWell, say "hi".\n\nbye\tOne; two\tfinch',
        'hi|Well, say "hi".\nbye|One; two|finch',
        'sep=;\nTitle;;;\n\nVOICE;Notes;Text (English);File_Name\n;x;"Well, say ""hi"".";hi\nfinch;;"One; two";bye',
        'name, text, voice\nhi, "Well, say ""hi"".", \nbye, One; two, finch',
        'name,text,voice\nhi,Well, say "hi".,\nname,text,voice\nbye,One; two,finch',
        '"hi","Well,\nsay ""hi"".",""\n"bye","One; two","finch"',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(table):
    assert cells(table) == ROWS


def test_a_sentences_own_commas_need_no_quotes():
    assert cells("a,Yes, please, now.\nb,No") == [("a", "Yes, please, now.", ""), ("b", "No", "")]


@pytest.mark.parametrize("table", ["name,text\na,It is 1,000 miles", "name,text,notes\na,Hello, world", "a,b,wren,c"])
def test_no_part_of_a_text_is_dropped_in_silence(table):
    assert "put it in quotes" in read_prompts(table)[0].fault


@pytest.mark.parametrize("table", ["Hello there,a\nGood night,b", "name,voice\na,wren"])
def test_columns_in_doubt_are_refused(table):
    with pytest.raises(InputError, match="give it a header"):
        read_prompts(table)


def test_an_unpaired_quote_swallows_no_row():
    assert [name for name, _, _ in cells('a,"Hello\nb,There\nc,A 5" nail')] == ["a", "b", "c"]


@pytest.mark.parametrize("table", ["Our prompts,\na,Hello", "Made:,today\nname,text\na,Hello"])
def test_a_title_that_might_be_a_row_is_told_of(table):
    with pytest.warns(ParrotletWarning, match="line 1 is taken for a title"):
        assert cells(table) == [("a", "Hello", "")]


def test_a_hash_starts_a_comment_only_where_a_row_would_start():
    table = '# One; two\n# Three; four\na,"One.\n# of items\nEnd."\n# b,Later'
    assert cells(table) == [("a", "One. # of items End.", "")]
    assert cells("text,name\n# A note\n# of items,a") == [("a", "# of items", "")]
