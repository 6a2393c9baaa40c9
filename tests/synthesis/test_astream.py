import asyncio
import contextlib
import inspect
import itertools
import threading

import numpy as np
import pytest

from parrotlet import FLUSH, InputError, ParrotletWarning, Speech, Voice

TEXT = "The birch canoe slid. It costs six dollars."
PATIENCE = 30


def run(coroutine):
    """Also requires that every thread of the stream ends."""
    result = asyncio.run(asyncio.wait_for(coroutine, PATIENCE))
    for thread in threading.enumerate():
        if thread.name == "parrotlet-astream":
            thread.join(PATIENCE)
            assert not thread.is_alive()
    return result


async def arriving(fragments):
    for fragment in fragments:
        await asyncio.sleep(0)
        yield fragment


async def joined(stream):
    return Speech.joined([chunk async for chunk in stream])


def test_it_has_the_options_of_stream():
    own, plain = (list(inspect.signature(method).parameters.values())[2:] for method in (Voice.astream, Voice.stream))
    assert own == plain


@pytest.mark.parametrize("source", [str, list, iter, arriving])
def test_every_kind_of_source_gives_the_samples_of_say(wren, source):
    options = {"seed": 1, "speed": 1.2, "sample_rate": 8000}
    speech, said = run(joined(wren.astream(source(TEXT), **options))), wren.say(TEXT, **options)
    np.testing.assert_array_equal(speech.samples, said.samples)
    assert speech.words == said.words


def test_a_source_that_blocks_holds_up_neither_the_loop_nor_other_streams(wren):
    released = threading.Event()

    def blocking():
        assert released.wait(PATIENCE)
        yield "Now."

    async def main():
        waiting = [asyncio.create_task(joined(wren.astream(blocking()))) for _ in range(40)]
        other = await joined(wren.astream(arriving(["First."])))
        released.set()
        return [speech.words[0].written for speech in (other, *await asyncio.gather(*waiting))]

    assert run(main()) == ["First"] + ["Now"] * 40


def test_a_flush_is_heard_while_the_source_waits_and_cancelling_reaches_the_source(wren):
    async def main():
        heard, closed = asyncio.Event(), []

        async def reply():
            try:
                yield "Let me check."
                yield FLUSH
                await asyncio.Event().wait()
            finally:
                closed.append(asyncio.current_task())

        async def listen():
            async for chunk in wren.astream(reply()):
                if any(word.written == "check" for word in chunk.words):
                    heard.set()

        task = asyncio.create_task(listen())
        await heard.wait()
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()
        assert closed == [task]

    run(main())


@pytest.mark.parametrize("closing", [contextlib.aclosing, contextlib.nullcontext])
@pytest.mark.parametrize("source", [iter, arriving])
def test_leaving_stops_an_endless_text(wren, source, closing):
    taken = itertools.count()

    async def main():
        async with closing(wren.astream(source("More of it. " for _ in taken))) as stream:
            async for _ in stream:
                break

    run(main())
    assert next(taken) <= 2


def test_cancelling_stops_a_source_that_never_gives_a_word(wren):
    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(joined(wren.astream(itertools.repeat(""))), 0.05)

    run(main())


@pytest.mark.parametrize("source", [iter, arriving])
def test_errors_and_warnings_reach_the_caller(wren, source):
    with pytest.raises(ZeroDivisionError):
        run(joined(wren.astream(source(f"It is {1 // number}. " for number in (1, 0)))))
    with pytest.raises(InputError, match="NoneType"):
        run(joined(wren.astream(source(["Hello", None]))))
    with pytest.raises(InputError, match="speed"):
        run(joined(wren.astream(source(TEXT), speed=9)))
    with pytest.warns(ParrotletWarning, match="🦜"):
        run(joined(wren.astream(source("A 🦜 bird."))))
