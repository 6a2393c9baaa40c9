"""Undoing what a page did to a sentence: line ends, hyphens at line ends, runs of spaces and invisible hints."""

import re

from parrotlet.text.han import is_han
from parrotlet.text.sentences import AFTER_ESCAPE

# Soft hyphen, zero-width space, word joiner, byte order mark and the marks of writing direction.
_INVISIBLE = "\xad\u200b\u2060\ufeff\u200e\u200f"
# It opens with one class, so that the search skips ahead to the next space.
_LAYOUT = rf"[\s{_INVISIBLE}\x1b](?:(?<=\x1b)(?:{AFTER_ESCAPE})|(?<!\x1b)(?:[\s{_INVISIBLE}]+|(?<! )))"


def unwrap(text: str) -> tuple[str, list[int]]:
    """The text on one line, and where each of its characters was."""
    parts: list[str] = []
    places: list[int] = []
    done = 0
    for layout in re.finditer(_LAYOUT, text):
        start, end = layout.span()
        joint = " " if layout[0].strip(_INVISIBLE)[:1].isspace() else ""
        if "\n" in layout[0] or "\r" in layout[0]:
            last, following = text[start - 1 : start], text[end : end + 1]
            if layout[0][0] == "\xad" or is_han(last) or is_han(following):
                joint = ""
            elif last in ("-", "‐") and text[start - 2 : start - 1].isalnum() and following.isalnum():
                left = re.split(r"[\W\d_]", text[max(0, start - 40) : start - 1])[-1]
                right = re.split(r"[\W\d_]", text[end : end + 40])[0]
                if _is_one_word(left, right):
                    start, joint = start - 1, ""
                elif right not in ("and", "or"):  # "pre- and post-war"
                    joint = ""
        parts.append(text[done:start] + joint)
        places += range(done, start + len(joint))
        done = end
    places += range(done, len(text))
    return "".join(parts) + text[done:], places


def _is_one_word(left: str, right: str) -> bool:
    """Whether a hyphen between these is the typesetter's ("exam-ple") and not the writer's ("well-known")."""
    from parrotlet.text.english.g2p import is_word

    if not left or not right or (right[0].isupper() and not left.isupper()):
        return False
    if len(left) > 3 and is_word(f"{left}-{right}"):  # after a short prefix, "recover" is likelier than "re-cover"
        return False
    return is_word(left + right) or not (is_word(left) and is_word(right))
