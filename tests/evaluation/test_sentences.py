import pytest

from parrotlet.errors import InputError
from parrotlet.evaluation.sentences import sentences_for


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_language_has_its_own(language):
    assert len(set(sentences_for(language))) == 40


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "s.txt").write_bytes("\ufeffGood\u00a0night. \r\n\r\n\tIt is 5.\r\n".encode())
    assert sentences_for("en", tmp_path / "s.txt") == ["Good night.", "It is 5."]


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("en", "\n \n", "has 0 sentences"),
        ("en", "Hi.\n" * 1001, "has 1001 sentences"),
        ("en", "Hi.\n\n* * *", "s.txt:3: the sentence has no English word"),
        ("en", "你好。", "has no English word"),
        ("zh", "Good morning to you.", "has no Mandarin word"),
        ("en", "word " * 81, "longer than 80 words"),
        ("fr", "Bonjour.", "unknown language 'fr'"),
    ],
    ids=range(7),
)
def test_what_cannot_be_scored_is_refused(tmp_path, language, text, message):
    (tmp_path / "s.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        sentences_for(language, tmp_path / "s.txt")
