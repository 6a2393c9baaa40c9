"""British English: the American front end chooses the words and their senses, and this package says them."""

from parrotlet.text.english import ENGLISH
from parrotlet.text.languages import deferred, register

read = deferred("parrotlet.text.british.reading", "read")
notate = deferred("parrotlet.text.british.notation", "notate")
parse = deferred("parrotlet.text.british.notation", "parse")

BRITISH = register(ENGLISH.variant("en-GB", "British English", read=read, notate=notate, parse=parse))
