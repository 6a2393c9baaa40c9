from parrotlet.server.voices import VoiceRegistry, openai_aliases
from parrotlet.voices.catalogue import bundled_voice

WOMEN = ["alloy", "nova", "shimmer", "coral", "sage", "marin"]
MEN = ["echo", "onyx", "ash", "verse", "cedar", "fable", "ballad"]


def manifests(**voices):
    base = bundled_voice("wren").manifest
    return {name: base._replace(gender=gender, language=language) for name, (gender, language) in voices.items()}


def test_openais_names_get_an_english_voice_of_their_sex():
    registry = VoiceRegistry(None, None, 1)
    for gender, names in {"female": WOMEN, "male": MEN}.items():
        for name in names:
            manifest = registry.named(name.title()).file.manifest
            assert (manifest.gender, manifest.language[:2]) == (gender, "en")
    assert registry.named("alloy") is registry.named("") is registry.voices["wren"]


def test_a_chosen_default_stands_for_them_all():
    registry = VoiceRegistry(None, "wren", 1)
    assert {registry.named(name).name for name in WOMEN + MEN} == {"wren"}


def test_more_voices_are_shared_out_by_sex_and_accent():
    women = {"wren": ("female", "en"), "lark": ("female", "en"), "robin": ("female", "en-GB"), "myna": ("female", "zh")}
    men = {"finch": ("male", "en"), "jay": ("male", "en"), "rook": ("male", "en-GB"), "tern": ("male", "en-GB")}
    aliases = openai_aliases(manifests(**women, **men, unknown=(None, "en")), "wren")
    assert [aliases[name] for name in WOMEN] == ["wren", "lark"] * 3
    assert [aliases[name] for name in MEN] == ["finch", "jay", "finch", "jay", "finch", "rook", "tern"]


def test_sex_counts_for_more_than_accent():
    aliases = openai_aliases(manifests(robin=("female", "en-GB"), finch=("male", "en")), "wren")
    assert (aliases["nova"], aliases["fable"]) == ("robin", "finch")
