"""Text to words and phones, with a folder for each language."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parrotlet.text.parakeet.frontends import English, EnglishCharacter

__all__ = ["English", "EnglishCharacter"]


def __getattr__(name: str) -> object:
    """Parakeet's front ends, imported only for those who ask for them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from parrotlet.text.parakeet import frontends

    return getattr(frontends, name)
