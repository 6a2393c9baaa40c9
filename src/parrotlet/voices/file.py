"""The voice file: a zip of `voice.json` and the parts that it describes. docs/voices.md gives the format."""

import contextlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import GenericAlias
from typing import Any, NamedTuple

from parrotlet.errors import InputError
from parrotlet.files import PathLike, replacing

FORMAT_VERSION = 3
"""The newest that is read. Format 3 adds compact components, and format 1 has a `filters.onnx` that is not used."""
MANIFEST = "voice.json"
MAX_UNPACKED_BYTES = 4 << 30
_MOST_DEFLATED_BYTES = 1 << 18


class Manifest(NamedTuple):
    name: str
    description: str
    language: str
    licence: str
    provenance: str
    rate: int
    speakers: list[str]
    """Empty for a voice of one speaker."""
    engine: str
    settings: dict[str, Any]
    """All that the engine needs besides its graphs: symbols, audio settings, remedies for this voice's faults."""
    gender: str | None = None
    """As SSML has it: "female", "male" or "neutral". A file may leave it out."""

    @property
    def locale(self) -> str:
        """The language with its accent. Plain `en` is American, in voices as in text."""
        return "en-US" if self.language == "en" else self.language

    def summary(self) -> dict[str, str | None]:
        """What a program needs to choose a voice."""
        fields = ("name", "language", "gender", "engine", "description", "licence")
        return {name: getattr(self, name) for name in fields} | {"language": self.locale}


class VoiceFile:
    """Opening one reads only its manifest."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        with self.blamed():
            fields = json.loads(self.read(MANIFEST))
            if fields["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} is a voice of format {fields['format']}, and this parrotlet reads up to format "
                    f"{FORMAT_VERSION}: upgrade parrotlet"
                )
            self.manifest = Manifest(*((Manifest._field_defaults | fields)[name] for name in Manifest._fields))
            check_types(self.manifest)
            if not 4000 <= self.manifest.rate <= 192_000:
                raise ValueError(f"its rate is {self.manifest.rate} Hz")

    def read(self, part: str) -> bytes:
        """One part, checked against its checksum."""
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise InputError(f"cannot read the voice {self.path}: {error.strerror}") from error
        with file, self.blamed(), zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB")
            return archive.read(part)

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Report what goes wrong while making sense of the contents as damage to this file."""
        try:
            yield
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            cause = f"missing: {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise InputError(f"{self.path} is damaged or is not a voice file ({cause})") from error


def check_types(record: Any) -> None:
    """Raises TypeError unless each field of a named tuple that came from JSON has its annotated type."""
    for name, annotation in type(record).__annotations__.items():
        kind: Any = annotation.__origin__ if isinstance(annotation, GenericAlias) else annotation
        if not isinstance(getattr(record, name), int | float if kind is float else kind):
            raise TypeError(f"its {name} has the wrong type")


def write_voice(path: PathLike, manifest: Manifest, parts: Mapping[str, bytes]) -> None:
    """Large parts are stored as they are, to open fast. None is dated, so that equal voices give equal files."""
    # The lowest format that will do, so that older releases open all that they can.
    is_compact = any(isinstance(each, dict) and each.get("compact") for each in manifest.settings.values())
    description = json.dumps({"format": 3 if is_compact else 2, **manifest._asdict()}, ensure_ascii=False, indent=1)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in {MANIFEST: description.encode(), **parts}.items():
            method = zipfile.ZIP_STORED if len(data) > _MOST_DEFLATED_BYTES else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), data, method)
