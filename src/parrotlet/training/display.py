"""How a run speaks to whoever is watching."""

from typing import Protocol


class Display(Protocol):
    def tell(self, line: str) -> None: ...

    def progress(self, label: str, share: float, seconds_left: float | None = None) -> None: ...


class Silence:
    """For every process but the first."""

    def tell(self, line: str) -> None:
        pass

    def progress(self, label: str, share: float, seconds_left: float | None = None) -> None:
        pass
