"""English: normalisation rules turn what is written into spoken words, and g2p turns those into phones."""

from parrotlet.text.languages import Language, deferred, register

read = deferred("parrotlet.text.english.reading", "read")
notate = deferred("parrotlet.text.english.g2p.arpabet", "notate")
parse = deferred("parrotlet.text.english.g2p.arpabet", "parse")

ENGLISH = register(
    Language(
        "en",
        "English",
        read,
        notate,
        parse,
        calibration_sentence="The old bridge is much too narrow for a bus.",
        default_voice="wren",
        pitch_sentence="We will arrive in an hour or more.",
        prompts=f"{__path__[0]}/data/prompts.txt",
        test_sentences=f"{__path__[0]}/data/test_sentences.txt",
        recognisers=("wav2vec2", "whisper-base"),
    )
)
