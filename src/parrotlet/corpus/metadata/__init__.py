"""Which recordings a corpus holds, and what is said in each. No audio is opened."""

from parrotlet.corpus.metadata.layouts import list_corpus

__all__ = ["list_corpus"]
