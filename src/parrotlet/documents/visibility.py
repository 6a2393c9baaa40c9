"""What an element's name, attributes and CSS say about whether it is read."""

import enum
import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from parrotlet.documents.tags import Tag


class Kind(enum.Enum):
    """Why an element may be left out. The value is the reason that is reported."""

    HIDDEN = "hidden text"
    STRUCK = "struck-out text"
    RUBY = "ruby annotations"
    OPTION = "a menu's other choices"
    NOTICE = "Project Gutenberg's notice"
    SOURCE = "a formula's source"
    # The rest depend on what the element turns out to hold.
    INVISIBLE = "invisible text"
    NAVIGATION = "navigation"
    FOOTER = "a site's footer"
    DECORATION = "text hidden from screen readers"
    FALLBACK = "text for browsers without scripts"
    MARKER = "note markers and page numbers"
    SUPERSCRIPT = "raised notes"
    LINE_NUMBER = "line numbers"
    NUMBER = "numbers in the margin"
    CONTENTS = "a table of contents"


def _table(names: dict[Kind, str]) -> dict[str, Kind]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


ELEMENTS = _table(
    {
        Kind.HIDDEN: "template dialog audio video canvas iframe noembed noframes datalist desc metadata defs symbol",
        Kind.SOURCE: "annotation annotation-xml epub:case",
        Kind.STRUCK: "del s strike",
        Kind.RUBY: "rt rp",
        Kind.NAVIGATION: "nav",
        Kind.FALLBACK: "noscript",
        Kind.SUPERSCRIPT: "sup",
    }
)
_ROLES = _table(  # of ARIA and EPUB
    {
        Kind.NAVIGATION: "navigation search menu menubar toc landmarks page-list pagelist",
        Kind.FOOTER: "contentinfo",
        Kind.MARKER: "pagebreak noteref backlink",
        Kind.STRUCK: "deletion",
    }
)
_CLASSES = _table(  # of Project Gutenberg, Wikipedia, Sphinx, Pandoc and Google's icon fonts
    {
        Kind.NOTICE: "pg-boilerplate",
        Kind.NAVIGATION: "mw-editsection mw-jump-link navbox skip-link",
        Kind.MARKER: "pagenum pageno fnanchor mw-cite-backlink headerlink footnote-ref footnote-reference "
        "footnote-back footnote-backref",
        Kind.DECORATION: "material-icons material-symbols-outlined material-symbols-rounded",
    }
)
_NUMBER_CLASS = re.compile(
    r"(?i)(?<![a-z])(?:(?:line|verse|ln?|v)[-_]?(?:n[or]|num|number)s?|ln)(?![a-z])|^(?:line|verse)$"
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table)")
_PROPERTIES = re.compile(r"(?i)\b(?:display|visibility|float|absolute|line-through|super)\b")
_STRING_OR_COMMENT = re.compile(r"""["'\\]|/\*|\*/""")
_BALANCED = r"""(?:[^{"'/*\\]++|\*(?!/)|"[^"]*+"|'[^']*+'|(?>/\*.*?\*/)|/(?!\*))*+"""
_WHOLE_RULE = re.compile(rf"(?s){_BALANCED}\{{{_BALANCED}")
_OTHER_MEDIUM = re.compile(r"(?i)\s*(?:only\s+)?(?:print|speech|aural|amzn-\w+)\b|\s*not\s+screen")
_STYLING = frozenset({"class", "id", "style", "hidden"})
_MARKING = frozenset({"class", "role", "epub:type", "aria-hidden"})
NO_EFFECTS: frozenset[str] = frozenset()

_Rule = tuple[list[str], frozenset[str]]
"""The names that a selector needs, and the effects."""


class Styles:
    """The effects of CSS on reading, as `_effects` names them.

    There is no cascade. Only a rule for classes or an id can hide, and whatever any rule shows, on any screen or in any
    state, is read.
    """

    def __init__(self, load: Callable[[str], str] | None = None) -> None:
        """`load` gives the text of a linked sheet."""
        self._load = load
        # A saved page's style sheets are elsewhere, but these classes of Tailwind, Bootstrap and Bulma are known.
        self._rules = {name: {frozenset([name]): {"hidden"}} for name in (".hidden", ".d-none", ".is-hidden")}
        """By one of the names that a selector needs, all of them and the effects."""

    def add(self, sheet: str, media: str) -> None:
        if _is_for_screens(media):
            for names, effects in _sheet_rules(sheet, _is_for_all_screens(media)):
                self._note(names, effects)

    def link(self, tag: Tag) -> None:
        if self._load and tag.get("rel").lower().split() == ["stylesheet"]:
            self.add(self._load(tag.get("href")), tag.get("media"))

    def show(self, ids: Iterable[str]) -> None:
        for name in ids:
            self._note([f"#{name}"], {"shown"})

    def effects(self, tag: Tag) -> frozenset[str]:
        if _STYLING.isdisjoint(tag.attributes):
            return NO_EFFECTS
        classes = tag.get("class")
        names = {tag.name, f"#{tag.get('id')}", *[f".{name}" for name in classes.split()]}
        if self._rules.keys().isdisjoint(names) and "style" not in tag.attributes and "hidden" not in tag.attributes:
            return NO_EFFECTS
        found: set[str] = set()
        for name in names & self._rules.keys():
            found.update(*(effects for needed, effects in self._rules[name].items() if needed <= names))
        own = _inline_effects(tag.get("style"))
        is_page = tag.name in ("main", "article")  # a script is to show these
        if found and (is_page or "shown" in found or "shown" in own or _SHOWN_WHEN_WIDE.search(classes)):
            found.discard("hidden")
        if is_page or "visible" in found or "visible" in own:
            found.discard("invisible")
        if tag.get("hidden").lower() != "until-found" and "hidden" in tag.attributes and "shown" not in own:
            found.add("hidden")
        return own | found

    def _note(self, names: list[str], effects: Iterable[str]) -> None:
        key = min((name for name in names if name[0] in ".#"), key=lambda name: len(self._rules.get(name, ())))
        self._rules.setdefault(key, {}).setdefault(frozenset(names), set()).update(effects)


def kind_of(tag: Tag, effects: frozenset[str]) -> Kind | None:
    kind = ELEMENTS.get(tag.name)
    if (not kind and not effects and _MARKING.isdisjoint(tag.attributes)) or tag.name in ("html", "body"):
        return kind
    if "hidden" in effects:
        return Kind.HIDDEN
    if "invisible" in effects:
        return Kind.INVISIBLE
    if {"dialog": "open", "template": "shadowrootmode"}.get(tag.name) in tag.attributes:
        kind = None
    classes = tag.get("class")
    named = _named_kind(classes, tag.get("role"), tag.get("epub:type"))
    if named and named is not Kind.LINE_NUMBER:
        return named
    if "struck" in effects:
        return Kind.STRUCK
    if tag.get("aria-hidden") == "true" and tag.name not in ("main", "article"):
        is_closed_dialog = "dialog" in tag.get("role") or "modal" in classes.split()
        return kind or (Kind.HIDDEN if is_closed_dialog else Kind.DECORATION)
    return named or kind or (Kind.SUPERSCRIPT if "raised" in effects else Kind.NUMBER if "aside" in effects else None)


@functools.lru_cache(1000)
def _named_kind(classes: str, *roles: str) -> Kind | None:
    kinds = [*map(_ROLES.get, " ".join(roles).replace("doc-", "").split()), *map(_CLASSES.get, classes.split())]
    return next(filter(None, kinds), Kind.LINE_NUMBER if _NUMBER_CLASS.search(classes) else None)


@functools.lru_cache(8)  # a book's pages share their sheets
def _sheet_rules(sheet: str, is_certain: bool) -> list[_Rule]:
    if not _PROPERTIES.search(sheet):
        return []
    import tinycss2

    sheet = "".join(map(_shortened, sheet.replace("<![CDATA[", "").split("}")))
    return list(_rules(tinycss2.parse_stylesheet(sheet), is_certain, 0))


def _shortened(piece: str) -> str:
    """CSS up to a `}`. The parser is slow, so a rule with no string or comment first loses what does not matter."""
    selectors, _, body = piece.partition("{")
    if not body or "{" in body or _STRING_OR_COMMENT.search(piece):
        return "" if _WHOLE_RULE.fullmatch(piece) and not _PROPERTIES.search(piece) else piece + "}"
    kept = ";".join(filter(_PROPERTIES.search, body.split(";"))) if _PROPERTIES.search(body) else ""
    return f"{selectors}{{{kept}}}" if kept or ";" in selectors else ""


def _rules(parsed: list[Any], is_certain: bool, depth: int) -> Iterator[_Rule]:
    """A rule that may not apply can show an element, but cannot hide it."""
    import tinycss2

    for rule in parsed:
        if rule.type == "qualified-rule" and (effects := _effects(rule.content)):
            for names, is_whole in _subjects(rule.prelude):
                yield names, effects if is_certain and is_whole else effects & {"shown", "visible", "aside"}
        elif rule.type == "at-rule" and rule.content and depth < 10:
            media = "" if rule.lower_at_keyword == "layer" else "".join(map(_spelling, rule.prelude))
            if _is_for_screens(media):
                inner = tinycss2.parse_rule_list(rule.content)
                yield from _rules(inner, is_certain and _is_for_all_screens(media), depth + 1)


def _is_for_screens(media: str) -> bool:
    return not all(map(_OTHER_MEDIUM.match, media.split(",")))


def _is_for_all_screens(media: str) -> bool:
    return any(query.split() in ([], ["all"], ["screen"], ["only", "screen"]) for query in media.lower().split(","))


def _spelling(token: Any) -> str:
    return str(getattr(token, "value", "()"))


@functools.lru_cache(1000)
def _inline_effects(style: str) -> frozenset[str]:
    return _effects(style) if _PROPERTIES.search(style) else NO_EFFECTS


def _effects(declarations: str | list[Any]) -> frozenset[str]:
    import tinycss2

    found: list[Any] = [each for each in tinycss2.parse_blocks_contents(declarations) if each.type == "declaration"]
    values = {
        each.lower_name: {token.lower_value for token in each.value if token.type == "ident"}
        for each in sorted(found, key=lambda each: each.important)
    }
    display, visibility = values.get("display", NO_EFFECTS), values.get("visibility", NO_EFFECTS)
    is_aside = bool({"left", "right"} & values.get("float", NO_EFFECTS)) or "absolute" in values.get("position", ())
    effects = {
        "hidden": "none" in display,
        "shown": "display" in values and "none" not in display,
        "block": bool({"block", "flex", "grid", "list-item"} & display),
        "invisible": bool({"hidden", "collapse"} & visibility),
        "visible": "visible" in visibility,
        "struck": any("line-through" in values.get(name, ()) for name in ("text-decoration", "text-decoration-line")),
        "aside": is_aside,
        "raised": "super" in values.get("vertical-align", ()),
    }
    return frozenset(effect for effect, holds in effects.items() if holds)


def _subjects(selectors: list[Any]) -> Iterator[tuple[list[str], bool]]:
    """The element name, classes and id of what each selector styles, and whether it asks for nothing more."""
    names: list[str] = []
    is_whole, last = True, ","
    tokens: list[Any] = [*selectors, ","]
    for token in tokens:
        if token == ",":
            if any(name[0] in ".#" for name in names):
                yield names, is_whole
            names, is_whole, last = [], True, ","
        elif token.type == "whitespace" or token in (">", "+", "~"):
            is_whole &= token.type == "whitespace"
            last = "," if last == "," else " "
        elif token.type != "comment":
            if last == " ":
                names, is_whole = [], False
            if token.type == "hash":
                names.append(f"#{token.value}")
            elif token.type == "ident" and last != ":":
                names.append(f".{token.value}" if last == "." else token.lower_value)
            elif token != ".":
                is_whole = False
            last = token.value if token in (".", ":") else ""
