import pytest

from parrotlet.text.language_id import english_or_mandarin


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("4、Amazon Web Services Lambda", "zh"),
        ("1.2 Docker Compose", None),
        ("（1）Git", None),
        ("1, Git", None),
        ("1. Open it.", "en"),
    ],
)
def test_a_numbered_name_is_no_sign_of_english(line, language):
    assert english_or_mandarin(line) == language
