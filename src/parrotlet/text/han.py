"""Chinese characters, as far as can be told with no dictionary."""

import functools
import re

HAN = "々〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""For a class in a pattern."""


@functools.cache
def han_run() -> re.Pattern[str]:
    return re.compile(f"[{HAN}]+")


def is_han(character: str) -> bool:
    return character >= "々" and han_run().match(character) is not None


def has_han(text: str) -> bool:
    return not text.isascii() and han_run().search(text) is not None
