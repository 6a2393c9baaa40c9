"""Which elements of a page are not heard: those that a browser hides, and those that serve only the eye or mouse."""

import re

from parrotlet.documents.tags import Tag

_ELEMENTS = frozenset(
    "nav template noscript svg select button iframe audio video canvas dialog rt rp annotation annotation-xml "
    "m:annotation m:annotation-xml epub:case".split()
)
# As ARIA, EPUB, Project Gutenberg, Wikipedia, Sphinx, Pandoc and Google's icon fonts name them.
_ROLES = frozenset(
    "navigation banner contentinfo search menu menubar toc landmarks page-list pagebreak noteref backlink".split()
)
_CLASSES = frozenset(
    "pagenum pageno fnanchor pg-boilerplate mw-editsection mw-cite-backlink mw-jump-link navbox noprint headerlink "
    "footnote-ref footnote-reference footnote-back footnote-backref skip-link material-icons material-symbols-outlined "
    "material-symbols-rounded".split()
)
# The style sheets of a saved page are elsewhere, but Tailwind, Bootstrap and Bulma are known.
_HIDING_CLASSES = frozenset((".hidden", ".d-none", ".is-hidden"))
_SHOWN_WHEN_WIDE = r"(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table)"
_HIDES = r"(?i)display\s*:\s*none|visibility\s*:\s*hidden"
_SHOWS = r"(?i)display\s*:\s*+(?!none)|visibility\s*:\s*visible"


def is_unheard(tag: Tag) -> bool:
    """By the element's own name and attributes."""
    if tag.name in _ELEMENTS:
        return True
    if not tag.attributes or tag.name in ("html", "body"):
        return False
    roles = f"{tag.get('role')} {tag.get('epub:type')}".replace("doc-", "").split()
    return (
        "hidden" in tag.attributes
        or tag.get("aria-hidden") == "true"
        or not _ROLES.isdisjoint(roles)
        or not _CLASSES.isdisjoint(tag.get("class").split())
        or bool(re.search(_HIDES, tag.get("style")))
    )


class Styles:
    """What style sheets hide outright, by one class or id.

    There is no cascade. Whatever any rule shows, on any screen or in any state, is heard.
    """

    def __init__(self) -> None:
        self._hidden = set(_HIDING_CLASSES)
        self._shown: set[str] = set()

    def add(self, sheet: str) -> None:
        depth, selectors = 0, ""
        for text, brace in re.findall(r"([^{}]*+)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--|-->", "", sheet)):
            if brace == "{":
                depth, selectors = depth + 1, text.rpartition(";")[2]
                continue
            if depth == 1 and re.search(_HIDES, text):  # a deeper one is for some media only
                self._hidden.update(selector.strip() for selector in selectors.split(","))
            elif re.search(_SHOWS, text):
                subjects = (re.split(r"[\s>+~]", selector.strip())[-1] for selector in selectors.split(","))
                self._shown.update(re.findall(r"[.#][\w-]+", " ".join(subjects)))
            depth, selectors = max(0, depth - 1), ""

    def keep_description(self, picture: Tag) -> None:
        """A picture's long description is hidden from the eye because it is meant for the ear."""
        self._shown.update(f"#{name}" for name in picture.get("aria-describedby").split())

    def hide(self, tag: Tag) -> bool:
        if not tag.attributes or tag.name in ("html", "body", "main", "article"):  # a script is to show these
            return False
        names = [f"#{tag.get('id')}", *(f".{name}" for name in tag.get("class").split())]
        if not any(name in self._hidden or tag.name + name in self._hidden for name in names):
            return False
        is_shown = re.search(_SHOWS, tag.get("style")) or re.search(_SHOWN_WHEN_WIDE, tag.get("class"))
        return not is_shown and self._shown.isdisjoint(names)
