"""HTML built as a tree, so that no text can become markup."""

import base64
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from parrotlet.text.words import Span


def tag(name: str, *children: Element | str, **attributes: str) -> Element:
    """As in CSS, `p.note` is a `p` of the class `note`. In an attribute's name, `_` stands for `-`."""
    name, *classes = name.split(".")
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def marked(text: str, spans: Iterable[Span]) -> list[Element | str]:
    parts: list[Element | str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], tag("mark", text[max(start, done) : end])]
            done = end
    return [*parts, text[done:]]


def data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
