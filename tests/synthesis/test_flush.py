import copy
import pickle
import random

import numpy as np
import pytest

import parrotlet
from parrotlet import FLUSH
from parrotlet.documents import read_sentences
from parrotlet.synthesis.delivery import Delivery
from parrotlet.text.words import Gap


def spoken_before_each(fragments, **options):
    """For each fragment, the words that had been read when it was asked for; and then all of them."""
    words, seen = [], []

    def arriving():
        for fragment in fragments:
            seen.append(" ".join(word.written for word in words))
            yield fragment

    for sentence in read_sentences(arriving(), **options):
        words += sentence.words
    return seen, words


@pytest.mark.parametrize(
    ("markup", "before", "after"),
    [
        ("plain", "Let me check.", " It is five."),
        ("plain", "Let me check", " it is five."),
        ("plain", "Let me check", ". It is five."),
        ("plain", "Let me check...\n", "It is five."),
        ("plain", "Let me check\n  ", "it is five."),
        ("plain", "Let me check\n> ", "it is five."),
        ("plain", "| Let | me check", " it is | five |"),
        ("markdown", "Let me check.", " It is five."),
        ("markdown", "Let me check!", "\n\n- It is five."),
        ("markdown", "Let me **check**", " it is five."),
        ("markdown", "**Let me check", " it** is five."),
        ("markdown", "# Let me `check`", "\nIt is five."),
        ("markdown", "Let [me check](http://a.org)", " it is five."),
        ("markdown", "> Let me check\n", "> it is five."),
        ("markdown", "Let me check\n```text\nIt ", "is\n```\nfive."),
        ("html", "<p>Let me <b>check</b>", " it is five.</p>"),
        ("html", '<p>Let <a href="http://a.org">me check', " it</a> is five.</p>"),
        ("html", "<ul><li>Let me check", "<li>It is five.</ul>"),
        ("ssml", "<speak>Let me check.", " It is five.</speak>"),
        ("ssml", '<speak><prosody rate="slow">Let me check<mark name="a"/>', " it is</prosody> five.</speak>"),
        ("subtitles", "1\n00:00:01,000 --> 00:00:02,000\nLet me check", "\nit is five.\n"),
    ],
)
def test_a_flush_speaks_all_that_has_come_and_spans_point_into_the_joined_text(markup, before, after):
    for head in ([before], list(before)):
        seen, words = spoken_before_each([*head, FLUSH, after], markup=markup)
        assert seen[-1] == "Let me check"
        assert " ".join(word.spoken for word in words).lower() == "let me check it is five"
        assert all((before + after)[slice(*word.span)] == word.written for word in words)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("ssml", '<speak>We <prosody rate="slow">go &amp; see<!-- no --></prosody><break time="1s"/> it.</speak>'),
        ("html", '<p>We <b class="x">go</b> &amp; see<script>no()</script><span hidden>no</span> it.</p>'),
    ],
)
@pytest.mark.filterwarnings("ignore:skipped hidden")
def test_a_flush_anywhere_leaves_the_markup_whole(markup, text):
    def letters(fragments):
        return [(each, word.style) for word in parrotlet.read(fragments, markup=markup) for each in word.written]

    for cut in range(len(text) + 1):
        assert letters([text[:cut], FLUSH, FLUSH, text[cut:]]) == letters(text), text[:cut]


@pytest.mark.parametrize("markup", ["plain", "markdown"])
def test_a_flush_anywhere_loses_no_word(markup):
    text = "# Plan\n\nWe go\n  now:\n- **eat** it\n  - [rest](http://a.org)\n\n---\n> ask `me`\n\n|ab|cd|\n***Do***"

    def letters(fragments):
        return "".join(filter(str.isalpha, "".join(word.written for word in parrotlet.read(fragments, markup=markup))))

    for cut in range(len(text) + 1):
        heard = iter(letters([text[:cut], FLUSH, text[cut:]]))
        assert all(letter in heard for letter in letters(text)), text[:cut]


def test_a_flush_at_the_end_of_a_sentence_changes_no_sample(wren):
    fragments = [FLUSH, "Let me check that.", FLUSH, " It is five.", FLUSH]
    streamed = parrotlet.Speech.joined(wren.stream(iter(fragments), seed=0))
    np.testing.assert_array_equal(streamed.samples, wren.say("".join(fragments), seed=0).samples)


def test_say_equals_the_stream_when_a_flush_cuts_a_sentence(wren):
    fragments = ["Let me check", FLUSH, " the weather."]
    streamed = parrotlet.Speech.joined(wren.stream(iter(fragments), seed=0))
    np.testing.assert_array_equal(streamed.samples, wren.say(fragments, seed=0).samples)


def test_a_copy_of_flush_is_flush():
    assert copy.deepcopy(FLUSH) is pickle.loads(pickle.dumps(FLUSH)) is FLUSH


def cut_by_eager(text, **options):
    return [
        (" ".join(word.written for word in each.words), each.gap)
        for each in read_sentences(text, eager=True, **options)
    ]


@pytest.mark.parametrize(
    ("clause", "rest"),
    [
        ("When the rain stopped,", " we went out, and it was cold."),
        ("Well, if you ask me,", " I would wait."),
        ("We sold 1,000 tickets,", " and then closed."),
        ("She was born on May 3, 2020,", " in a small town."),
        ("She came on Monday, May 3rd, 2020,", " and left."),
        ("They moved to Austin, TX,", " which is hot."),
        ("They live in Portland, OR 97201 with a dog;", " we do not."),
        ("When we got to Paris,", " I slept."),
        ("It starts at 10:30 tonight:", " do come."),
        ("Take some fruit (apples, pears) with you,", " if you can."),
        ("The train will probably be late again this evening", " because the line is shut."),
        ("如果明天下雨的话，", "我们就不去了，好吗？"),
        ("这个东西要1，000元，", "太贵了。"),
    ],
)
def test_eager_cuts_once_at_the_first_clause_however_the_text_arrives(clause, rest):
    text, chance = clause + rest, random.Random(0)
    first, second = read_sentences(text, eager=True)
    assert first.words[-1].span[1] <= len(clause) <= second.words[0].span[0]
    assert first.words[-1].punctuation in tuple(",;:")
    assert second.gap is Gap.CLAUSE
    assert [word.spoken for word in first.words + second.words] == [word.spoken for word in parrotlet.read(text)]
    cuts = sorted(chance.sample(range(len(text)), 6))
    for fragments in (list(text), [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]):
        assert cut_by_eager(fragments) == cut_by_eager(text)


@pytest.mark.parametrize("text", ["Yes, I can.", "Sure! When it stops, we go.", "It is May 3, 2020."])
def test_eager_leaves_short_openings_and_later_sentences_whole(text):
    assert list(read_sentences(text, eager=True)) == list(read_sentences(text))


@pytest.mark.parametrize(("markup", "opening"), [("plain", ""), ("markdown", ""), ("html", "<p>"), ("ssml", "<speak>")])
def test_eager_waits_only_for_the_next_word_and_starts_again_after_a_flush(markup, opening):
    closing = "</speak>" * (markup == "ssml")
    fragments = [opening, "When it stops,", " we", " go.", FLUSH, "\nIf it rains,", " we", " stay.", closing]
    seen, _ = spoken_before_each(fragments, markup=markup, eager=True)
    assert (seen[2], seen[3], seen[7]) == ("", "When it stops", "When it stops we go If it rains")


def pitch_in(speech, first, last):
    """The median over those words, in semitones, by autocorrelation."""
    samples = speech.samples[
        round(speech.words[first].start * speech.rate) : round(speech.words[last].end * speech.rate)
    ]
    frames = np.lib.stride_tricks.sliding_window_view(samples, 960)[::120] * np.hanning(960)
    likeness = np.fft.irfft(np.abs(np.fft.rfft(frames, 2048)) ** 2)[:, :400]
    is_voiced = (likeness[:, 0] > 0.02) & (likeness[:, 60:].max(1) > 0.4 * likeness[:, 0])
    return -12 * np.log2(np.median(60 + likeness[is_voiced, 60:].argmax(1)))


@pytest.mark.parametrize("name", ["wren", "finch"])
def test_an_early_clause_and_its_rest_sound_as_in_the_whole_sentence(name):
    voice = parrotlet.load(name, threads=1)
    clause, rest = "When I looked at your account,", " there were only two payments missing."
    whole = voice.say(clause + rest, seed=0)
    eager = parrotlet.Speech.joined(voice.stream(clause + rest, seed=0, eager=True))
    np.testing.assert_array_equal(eager.samples, voice.say([clause, FLUSH, rest], seed=0).samples)
    apart = voice.say(f"{clause[:-1]}.{rest}", seed=0)

    def error(speech):
        return max(abs(pitch_in(speech, *words) - pitch_in(whole, *words)) for words in ((4, 5), (6, 8)))

    assert error(eager) < 1 < 1.5 < error(apart)
    pauses = [speech.words[6].start - speech.words[5].end for speech in (whole, eager)]
    assert pauses[1] == pytest.approx(pauses[0], rel=0.2)


@pytest.mark.parametrize("speed", [0.25, 1, 4])
def test_parts_of_a_sentence_meet_in_silence_and_can_be_counted(any_voice, speed):
    fragments = [
        "Oh,",
        FLUSH,
        " if it rains,",
        FLUSH,
        "我们就不去了，",
        FLUSH,
        " " + "and so on " * 16 + "again,",
        FLUSH,
        " no.",
    ]
    sentences = read_sentences(fragments)
    for segment in any_voice.router.segments(sentences, Delivery(speed=speed)):
        engine, words = segment.voice.engine, segment.words
        audio = engine.speak(words, seed=0, speaker=None, low_latency=False)
        samples = np.concatenate(list(audio.pieces))
        assert len(samples) == engine.sample_count(words)
        assert all(0 <= start < end <= len(samples) / 24_000 for start, end in audio.word_seconds)
        assert not words[0].follows or np.abs(samples[:24]).max() < 0.02
        assert not words[-1].goes_on or np.abs(samples[-24:]).max() < 0.02
