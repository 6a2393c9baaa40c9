"""Which recordings a corpus holds, and what is said in each. No audio is opened.

`layouts` finds the transcripts among the `files`. Each row of a `table`, or each text file, makes a claim on a clip.
`claims` keeps those that name one clip and that nothing contradicts.
"""

from parrotlet.corpus.metadata.layouts import list_corpus

__all__ = ["list_corpus"]
