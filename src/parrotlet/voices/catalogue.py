"""Finding a voice by name or path."""

from pathlib import Path

from parrotlet.errors import InputError
from parrotlet.files import PathLike
from parrotlet.text.languages import language_named
from parrotlet.voices.file import VoiceFile

BUNDLED = Path(__file__).with_name("bundled")
# These files are older than the field, and each rewritten file would add 15 MB to the repository.
_GENDERS = {"finch": "male", "myna": "female", "wren": "female"}


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.voice"))


def bundled_voice(name: str) -> VoiceFile:
    """Never follows a path, so the name may come from a document."""
    names = bundled_names()
    if name.lower() in names:
        file = VoiceFile(BUNDLED / f"{name.lower()}.voice")
        file.manifest = file.manifest._replace(gender=file.manifest.gender or _GENDERS.get(name.lower()))
        return file
    import difflib

    guess = "".join(f" (did you mean {near!r}?)" for near in difflib.get_close_matches(name.lower(), names, 1, 0.5))
    raise InputError(f"unknown voice {name!r}{guess}: the bundled voices are {', '.join(names)}")


def find_voice(voice: PathLike) -> VoiceFile:
    """A bundled voice's name wins over a file of that name, which `./wren` still reaches."""
    if isinstance(voice, str):
        bare = Path(voice).stem == voice
        if voice.lower() in bundled_names() or (bare and not Path(voice).is_file()):
            return bundled_voice(voice)
    return VoiceFile(voice)


def default_voice(language: str = "en") -> VoiceFile:
    """The voice that the language's record names."""
    record = language_named(language)
    if record.default_voice is None:
        raise InputError(f"no bundled voice speaks {record.name}: choose a voice that does")
    return find_voice(record.default_voice)
