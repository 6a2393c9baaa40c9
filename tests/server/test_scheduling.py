import asyncio
import io
import itertools
import json
import threading
import time

import pytest
import soundfile

from parrotlet.server.request import IncomingText, parse_request
from parrotlet.server.utterance import Utterance
from parrotlet.server.voices import VoiceRegistry
from parrotlet.server.workers import Backlog, Workers


def test_workers_take_the_most_urgent_job_skip_cancelled_ones_and_starve_none():
    async def order_of_work():
        workers, gate, done = Workers(1), threading.Event(), []
        workers.run(0, gate.wait)
        jobs = {due: workers.run(due, lambda due=due: done.append(due)) for due in (99, *range(40, 0, -1))}
        jobs[3].cancel()
        gate.set()
        await asyncio.wait(jobs.values())
        workers.close()
        return done

    done = asyncio.run(order_of_work())
    assert done[:4] == [1, 2, 4, 5]
    assert done.index(99) < 20


def queued(jobs, then=lambda workers: None):
    """The order in which one worker takes jobs that all wait at once, and what `then` gives after each."""

    async def run():
        workers, gate, done = Workers(1), threading.Event(), []
        await workers.run(0, lambda: time.sleep(0.01))
        workers.run(0, gate.wait)
        outcomes = [
            workers.run(due, lambda name=name: done.append((name, then(workers))), is_playing=is_playing)
            for name, (due, is_playing) in jobs.items()
        ]
        gate.set()
        await asyncio.wait(outcomes)
        workers.close()
        return dict(done)

    return asyncio.run(run())


def test_a_listener_about_to_run_dry_goes_before_one_that_has_not_begun():
    now = time.monotonic()
    jobs = {"well fed": (now + 1000, True), "new": (now - 1, False), "nearly dry": (now + 0.1, True)}
    assert list(queued(jobs)) == ["nearly dry", "new", "well fed"]


@pytest.mark.parametrize(("count", "is_burst"), [(10, False), (100, True)])
def test_only_a_crowd_makes_its_first_listeners_wait(count, is_burst):
    seen = queued(
        dict.fromkeys(range(count), (0, False)), lambda workers: (workers.burst_seconds(), workers.backlog(1))
    )
    assert (seen[0][0] > 0) == is_burst
    assert not any(backlog.is_steady for _, backlog in seen.values())


def test_a_queue_that_keeps_refilling_is_steady_and_delays_nobody():
    async def run():
        workers = Workers(1)

        def look():
            time.sleep(0.001)
            return workers.backlog(1).is_steady, workers.burst_seconds()

        async def client():
            return [await workers.run(time.monotonic(), look) for _ in range(6)]

        seen = await asyncio.gather(*(client() for _ in range(60)))
        workers.close()
        return {look for looks in seen for look in looks}

    assert {seconds for is_steady, seconds in asyncio.run(run()) if is_steady} == {0}


@pytest.fixture(scope="module")
def pieces():
    registry = VoiceRegistry(None, None, 1)

    def pieces(written, kind="pcm", is_crowd=False, is_steady=False, shares=(1,), **fields):
        text = IncomingText(1000)
        text.add(written)
        text.end()
        request = parse_request(fields, registry).with_format(fields, [kind])
        shares = itertools.cycle(shares)
        utterance = Utterance(request, text, None, lambda: Backlog(is_crowd, is_steady, next(shares)))
        made = [utterance.step(0)]
        while not made[-1].is_last:
            made.append(utterance.step(0))
        return made

    return pieces


@pytest.mark.parametrize(("kind", "most_seconds"), [("pcm", 10), ("mp3", 0.5)])
def test_a_long_silence_is_made_in_short_steps(pieces, kind, most_seconds):
    seconds = [encoded.seconds for encoded in pieces('<speak>Wait<break time="12s"/>now.</speak>', kind, is_crowd=True)]
    assert max(seconds) <= most_seconds < 12 < sum(seconds)


def test_in_a_steady_queue_a_short_text_takes_one_step_and_sounds_the_same(pieces):
    burst, steady = (pieces("The door is open.", is_steady=is_steady, seed=1) for is_steady in (False, True))
    assert (len(burst), len(steady)) == (2, 1)
    assert steady[0].audio == b"".join(encoded.audio for encoded in burst)


def test_in_a_crowd_the_first_clause_is_planned_alone_unless_there_is_a_seed(pieces):
    text = "By the time she reached the door, the fog had hidden the path. She knocked."
    calm, crowded = pieces(text, seed=1), pieces(text, is_crowd=True)
    assert [encoded.audio for encoded in pieces(text, is_crowd=True, seed=1)] == [encoded.audio for encoded in calm]
    assert (calm[1].words[-1][0].written, crowded[1].words[-1][0].written) == ("path", "door")
    assert [word.span for encoded in crowded for word, _ in encoded.words] == [w.span for p in calm for w, _ in p.words]


def test_each_flush_gets_its_first_moment_in_a_step_of_its_own():
    text = IncomingText(1000)
    utterance = Utterance(parse_request({}, VoiceRegistry(None, None, 1)), text, None, Backlog)
    for fragment in ("The first train of the morning", " leaves from the second platform"):
        text.add(fragment)
        text.flush()
        utterance.read()
        assert 0 < utterance.step(0).seconds < 0.7
        while not utterance.must_wait:
            utterance.step(0)


def test_spare_threads_change_neither_audio_nor_times(pieces):
    text = " ".join(f"Gate {number} is open." for number in range(20))
    made = [pieces(text, seed=1, shares=shares) for shares in ([1], [3], [2, 2, 2, 2, 2, 1, 1])]
    assert len({b"".join(encoded.audio for encoded in each) for each in made}) == 1
    assert len({tuple(word for encoded in each for word, _ in encoded.words) for each in made}) == 1


@pytest.mark.parametrize("voice", ["wren", "finch", "myna"])
@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("No.", {}),
        ("By the time she reached the door, the fog had hidden the path. 她敲了敲门，没有人。", {"is_crowd": True}),
        ("Well, well; it is 4.50, or so. 一二五，啊啊啊！", {"speed": 1.37, "pitch": 2}),
        ('<speak><prosody rate="60%">One, two</prosody> three<break time="9s"/><mark name="a"/></speak>', {"speed": 4}),
        ("Go on, then.\n\n" * 16, {"speed": 0.4}),
        ("One, two. Three. 四五六。", {"sample_rate": 11_025}),
    ],
)
def test_flac_gives_its_true_length_with_its_first_moment_of_audio(pieces, voice, text, fields):
    made = pieces(text, "flac", voice=voice, **fields)
    first = next(encoded for encoded in made if encoded.seconds)
    assert first.seconds < 0.7
    assert soundfile.info(io.BytesIO(first.audio)).duration == pytest.approx(sum(encoded.seconds for encoded in made))


def test_a_slow_voice_that_is_named_midway_through_a_stream_leaves_the_fast_workers(start_server, server):
    before = (
        "from parrotlet.server import scheduler as s; init = s.Scheduler.__init__\n"
        "def begin(self, *given):\n"
        "    init(self, *given); run = self._slow_workers.run\n"
        "    self._slow_workers.run = lambda *a, **k: s.log.info('a slow step') or run(*a, **k)\n"
        "s.Scheduler.__init__ = begin"
    )
    watched = start_server("--voices", server.folder, before=before)
    with watched.agent() as agent:
        for text, is_slow in (("<speak><s>Hello.</s>", False), ('<voice name="old">Hi.</voice></speak>', True)):
            agent.send(json.dumps({"type": "text", "text": text}))
            agent.send(json.dumps({"type": "end" if is_slow else "flush"}))
            while ('"done"' if is_slow else '"words"') not in str(agent.recv(60)):
                pass
            assert ("a slow step" in watched.log) == is_slow
