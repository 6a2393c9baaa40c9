"""Mandarin: normalisation rules, word segmentation, polyphone disambiguation and tone sandhi."""

from parrotlet.text.languages import HAN, Language, deferred, register

read = deferred("parrotlet.text.mandarin.reading", "read")
notate = deferred("parrotlet.text.mandarin.pinyin", "notate")
parse = deferred("parrotlet.text.mandarin.pinyin", "parse")

MANDARIN = register(
    Language(
        "zh",
        "Mandarin",
        read,
        notate,
        parse,
        calibration_sentence="中华门外，那座桥太窄，货车开不过去。",
        script=HAN,
        word_separator="",
        has_tones=True,
        default_voice="myna",
        pitch_sentence="我们一个多小时以后到。",
        prompts=f"{__path__[0]}/data/prompts.txt",
        test_sentences=f"{__path__[0]}/data/test_sentences.txt",
        error_unit="syllable",
    )
)
