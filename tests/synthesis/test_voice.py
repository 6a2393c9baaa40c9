import gc
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import parrotlet
from parrotlet import InputError, NothingToSayError, ParrotletWarning, Speech

TEXT = "Dr. Lee paid $4.50 for tea, then left. Was it raining?\n\nNobody knows. The station closed in 1987."
SENTENCE = "The old lighthouse keeper rowed slowly along the shore."


def level(samples):
    return float(np.sqrt(np.mean(samples**2)))


def stretch(speech, start, end):
    return speech.samples[round(start * speech.rate) : round(end * speech.rate)]


def pitch_track(speech):
    """Semitones above 1 Hz for each 10 ms, by autocorrelation. NaN where the sound is faint or not periodic."""
    frames = np.lib.stride_tricks.sliding_window_view(speech.samples, 960)[::240] * np.hanning(960)
    likeness = np.fft.irfft(np.abs(np.fft.rfft(frames, 2048)) ** 2)
    voiced = (likeness[:, 55:400].max(1) > likeness[:, 0] / 2) & (frames.std(1) > frames.std() / 2)
    return np.where(voiced, 12 * np.log2(speech.rate / (likeness[:, 55:400].argmax(1) + 55)), np.nan)


def pitch_hz(speech):
    return 2 ** (np.nanmedian(pitch_track(speech)) / 12)


def test_speech_has_samples_and_the_words_as_written(wren):
    speech = wren.say(TEXT, seed=0)
    assert (speech.samples.dtype, speech.samples.ndim, speech.rate) == (np.float32, 1, 24_000)
    assert [word.written for word in speech.words][1:4] == ["Lee", "paid", "$4.50"]
    assert all(TEXT[slice(*word.span)] == word.written for word in speech.words)
    times = [time for word in speech.words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert 0 <= times[0] < 0.2
    assert 0 < speech.seconds - times[-1] < 0.3
    assert all(level(stretch(speech, word.start, word.end)) > 0.01 for word in speech.words)


@pytest.mark.parametrize("options", [{}, {"speed": 1.7}, {"speed": 0.5, "pitch": 3}, {"volume": 4}])
def test_streamed_equals_whole(any_voice, options):
    text = "今天天气很好，我们去公园吧。二二二。" if any_voice.language == "zh" else TEXT
    whole = any_voice.say(text, seed=1, **options)
    streamed = Speech.joined(list(any_voice.stream(text, seed=1, **options)))
    np.testing.assert_allclose(streamed.samples, whole.samples, atol=1e-6)
    assert streamed.words == whole.words


def test_fragments_change_nothing(wren):
    cuts = [0, *sorted(random.Random(0).sample(range(len(TEXT)), 30)), len(TEXT)]
    fragments = (TEXT[start:end] for start, end in itertools.pairwise(cuts))
    joined, whole = (Speech.joined(list(wren.stream(text, seed=2))) for text in (fragments, TEXT))
    np.testing.assert_array_equal(joined.samples, whole.samples)
    assert joined.words == whole.words


def test_audio_starts_inside_the_first_sentence_and_waits_for_no_later_text():
    asked = []

    def fragments():
        for fragment in [SENTENCE, " Then he slept. And", " dreamt.", " And woke."]:
            asked.append(fragment)
            yield fragment

    chunks = parrotlet.load(threads=2).stream(fragments())
    assert 0 < next(chunks).seconds < 0.5
    next(chunk for chunk in chunks if any(word.written == "slept" for word in chunk.words))
    assert len(asked) <= 3


def test_a_chunk_holds_the_words_that_start_in_it(wren):
    start = 0.0
    for chunk in wren.stream(TEXT):
        assert all(start <= word.start < start + chunk.seconds + 1e-9 for word in chunk.words)
        start += chunk.seconds


@pytest.mark.parametrize("text", [TEXT, SENTENCE])
def test_a_seed_repeats_on_any_number_of_threads(wren, text):
    expected = wren.say(text, seed=5).samples
    for threads in (2, 3):
        np.testing.assert_array_equal(parrotlet.load(threads=threads).say(text, seed=5).samples, expected)
    assert not np.array_equal(wren.say(text, seed=6).samples, expected)
    assert not np.array_equal(wren.say(text).samples, wren.say(text).samples)


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")  # its weights are random
def test_an_imported_voice_repeats_on_any_number_of_threads():
    path = Path(__file__).parents[1] / "data/imported/format1.voice"
    one, three = (parrotlet.load(path, threads=count).say("Yes. No. Well, maybe.", seed=1, pitch=2) for count in (1, 3))
    assert np.array_equal(one.samples, three.samples)
    assert one.words == three.words


def test_speech_may_be_far_longer_than_its_text_suggests(wren):
    text = '<speak>A<break time="20s"/>B<break time="20s"/>C</speak>'
    streamed = np.concatenate([chunk.samples for chunk in wren.stream(text, seed=0)])
    assert np.array_equal(wren.say(text, seed=0).samples, streamed)


def test_threads_may_share_a_voice():
    voice, texts = (
        parrotlet.load(threads=2),
        [f"Request {number} is here. 你好。" * (number % 3 + 1) for number in range(16)],
    )
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: voice.say(text, seed=0), texts))
    for text, speech in zip(texts, together, strict=True):
        np.testing.assert_array_equal(speech.samples, voice.say(text, seed=0).samples)


def test_an_abandoned_stream_leaves_no_thread():
    before = set(threading.enumerate())
    chunks = parrotlet.load(threads=2).stream(TEXT * 50)
    assert len(list(itertools.islice(chunks, 8))) == 8
    started = set(threading.enumerate()) - before
    del chunks
    gc.collect()
    for thread in started:
        thread.join(10)
    assert started
    assert not any(thread.is_alive() for thread in started)


@pytest.mark.parametrize("speed", [0.25, 0.6, 1.3, 1.7, 4])
def test_speed_divides_the_length_and_keeps_the_pitch(wren, speed):
    plain, changed = wren.say(TEXT, seed=0), wren.say(TEXT, speed=speed, seed=0)
    assert changed.seconds == pytest.approx(plain.seconds / speed, rel=0.02)
    assert changed.words[-1].start == pytest.approx(plain.words[-1].start / speed, rel=0.05)
    assert pitch_hz(changed) == pytest.approx(pitch_hz(plain), rel=0.12)


@pytest.mark.parametrize("semitones", [-4, 4])
def test_pitch_moves_by_semitones_and_keeps_the_length(any_voice, semitones):
    plain, changed = any_voice.say(SENTENCE, seed=0), any_voice.say(SENTENCE, pitch=semitones, seed=0)
    assert np.nanmedian(pitch_track(changed) - pitch_track(plain)) == pytest.approx(semitones, abs=0.5)
    assert changed.seconds == pytest.approx(plain.seconds, abs=0.01)


def test_volume_scales_and_never_clips(any_voice):
    plain = any_voice.say(SENTENCE, seed=0).samples
    np.testing.assert_allclose(any_voice.say(SENTENCE, seed=0, volume=0.5).samples, plain / 2, atol=1e-7)
    loud = any_voice.say(SENTENCE, seed=0, volume=4).samples
    assert np.abs(loud).max() < 1
    assert level(loud) > 1.5 * level(plain)


def test_loudness_is_steady(any_voice):
    texts = ["Yes.", "Watch out!", SENTENCE, "Is it six or seven?", "She sells sea shells."]
    for text, pitch in [*((text, 0) for text in texts), (SENTENCE, -6)]:
        power = (any_voice.say(text, pitch=pitch, seed=0).samples.reshape(-1, 300) ** 2).mean(1)
        assert 10 * np.log10(power[power > power.max() / 100].mean()) == pytest.approx(-22, abs=2.5)


def test_pauses_are_silent_and_grow_from_comma_to_paragraph(any_voice):
    speech = any_voice.say("We came home, we ate dinner. We slept well.\n\nWe woke early.", seed=0)
    gaps = [(one.end, two.start) for one, two in itertools.pairwise(speech.words) if one.punctuation]
    comma, stop, paragraph = (end - start for start, end in gaps)
    assert 0.12 < comma < stop < paragraph < 1.2
    for start, end in gaps:
        assert min(level(stretch(speech, at, at + 0.05)) for at in np.arange(start, end - 0.05, 0.01)) < 0.003


def test_a_word_after_a_pause_starts_with_its_sound(wren):
    speech = wren.say("Table, green, open, monkey, dog.", seed=0)
    for word in speech.words[1:]:
        assert level(stretch(speech, word.start - 0.1, word.start - 0.05)) < 0.003
        assert level(stretch(speech, word.start, word.start + 0.05)) > 0.005


@pytest.mark.parametrize("text", ["word " * 300, "7" * 150, "pneumono" * 60], ids=["words", "digits", "letters"])
def test_text_too_long_for_one_breath_is_all_spoken(wren, text):
    speech, read = wren.say(text), parrotlet.read(text)
    assert [word.span for word in speech.words] == [word.span for word in read]
    phones = sum(len(group) for word in read for group in word.phones)
    assert sum(word.end - word.start for word in speech.words) > 0.035 * phones


def test_mandarin_goes_to_myna(wren):
    text = "我用Python写了30行代码。"
    np.testing.assert_array_equal(wren.say(text, seed=0).samples, parrotlet.load("myna").say(text, seed=0).samples)
    mixed = parrotlet.load("finch").say("In that language the word 你好 means hello.")
    assert [word.written for word in mixed.words][5:7] == ["你好", "means"]


def test_myna_keeps_the_tone_of_one_syllable():
    myna = parrotlet.load("myna")

    tracks = [pitch_track(myna.say(text, seed=0)) for text in "妈麻骂"]
    high, rising, falling = (track[~np.isnan(track)] for track in tracks)
    assert np.ptp(high) < 2
    assert rising[-1] - rising.min() > 2
    assert falling.max() - falling[-1] > 3


def test_ssml_times_marks_and_breaks_and_changes_voice(wren):
    speech = wren.say(
        '<speak>One <mark name="a"/>two.<break time="2s"/><voice name="finch">Rowing along.</voice>'
        '<prosody volume="silent">Hidden</prosody> again.<mark name="z"/></speak>',
        seed=0,
    )
    _, two, rowing, along, hidden, again = speech.words
    assert speech.marks[0] == ("a", two.start)
    assert again.end <= speech.marks[1].time <= speech.seconds
    assert 2 < rowing.start - two.end < 2.4
    assert pitch_hz(Speech(stretch(speech, rowing.start, along.end), speech.rate)) < 170
    assert level(stretch(speech, hidden.start, hidden.end - 0.01)) == 0


def test_prosody_changes_only_its_own_words(wren):
    plain = wren.say("We walked along the river until dark.")
    slow = wren.say('<speak>We walked <prosody rate="50%">along the river</prosody> until dark.</speak>')
    ratios = [(b.end - b.start) / (a.end - a.start) for a, b in zip(plain.words, slow.words, strict=True)]
    assert ratios[4] > 1.4
    assert ratios[6] == pytest.approx(1, abs=0.1)


@pytest.mark.filterwarnings("ignore::parrotlet.ParrotletWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_mixture_keeps_its_words_and_their_order_in_time(any_voice, seed):
    pick = random.Random(seed)
    bits = ["a", "I", "oh oh", "the", "sss", "42", "二二", "嗯", "哪儿", ",", "—", "…", "?", "(", "🎉", "\n\n", "$1.50"]
    bits += ['<break time="0ms"/>', "<break/>", '<mark name="m"/>', '<voice name="finch">so</voice>']
    bits += [
        f"<prosody {style}>it</prosody>" for style in ('rate="400%"', 'rate="25%"', 'pitch="-9st"', 'volume="loud"')
    ]
    text = f"<speak>{' '.join(pick.choices(bits, k=pick.randint(1, 9)))} go</speak>"
    options = {"speed": pick.choice([0.25, 0.9, 1, 2.5, 4]), "pitch": pick.choice([-12, 0, 12]), "seed": 0}
    speech = any_voice.say(text, **options)
    assert np.abs(speech.samples).max() < 1
    assert [word.span for word in speech.words] == [word.span for word in parrotlet.read(text)]
    times = [0, *(time for word in speech.words for time in (word.start, word.end)), speech.seconds]
    assert np.diff(times).min() > -1e-9
    np.testing.assert_allclose(Speech.joined(any_voice.stream(text, **options)).samples, speech.samples, atol=1e-6)


def test_what_cannot_be_spoken_is_reported(wren):
    with pytest.warns(ParrotletWarning, match="🎉"):
        speech = wren.say("Well done 🎉 everyone.")
    assert speech.skipped == [("🎉", (10, 11), "what cannot be spoken")]
    assert len(speech.words) == 3


@pytest.mark.parametrize("text", ["", " \n", "?!...", "🎉", []])
def test_nothing_to_say(wren, text):
    with pytest.raises(NothingToSayError):
        wren.say(text)
    with pytest.raises(NothingToSayError):
        list(wren.stream(text))


@pytest.mark.parametrize(
    "options",
    [
        {"speed": 0.2},
        {"speed": float("nan")},
        {"speed": "fast"},
        {"pitch": 13},
        {"volume": -1},
        {"seed": 1.5},
        {"speaker": "bob"},
        {"markup": "pdf"},
        {"language": "fr"},
    ],
    ids=str,
)
def test_a_bad_option_is_named_before_any_audio(wren, options):
    with pytest.raises(InputError, match=next(iter(options))):
        wren.stream("Hello.", **options)


@pytest.mark.parametrize("text", [None, 5, b"Hello.", ["Hello", 5]])
def test_text_must_be_text(wren, text):
    with pytest.raises(InputError, match="must be a string"):
        wren.say(text)
