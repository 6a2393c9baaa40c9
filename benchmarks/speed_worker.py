"""Time one engine in this process, for speed.py. It runs in the peers' environment too, so it needs only the engine."""

import json
import sys
import time


def parrotlet_engine(threads, _):
    import parrotlet

    voice = parrotlet.load(threads=threads)
    return lambda text: voice.say(text).seconds, voice.stream


def hibari_engine(threads, _):
    from hibari import Hibari

    voice = Hibari(threads=threads)
    return lambda text: len(voice(text)) / 24_000, voice.stream


def piper_engine(threads, model):
    import onnxruntime
    from piper import PiperVoice

    voice = PiperVoice.load(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads  # Piper itself has no such setting
    voice.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def say(text):
        return sum(len(chunk.audio_float_array) / chunk.sample_rate for chunk in voice.synthesize(text))

    return say, voice.synthesize


def timed(action, texts):
    began = time.perf_counter()
    results = [action(text) for text in texts]
    return time.perf_counter() - began, results


def main():
    job = json.load(sys.stdin)
    engines = {"parrotlet": parrotlet_engine, "hibari": hibari_engine, "Piper": piper_engine}
    say, stream = engines[job["engine"]](job["threads"], job["piper_model"])
    for text in job["warm_up"]:
        say(text)
    time.sleep(0.3)  # BLAS's threads spin for a while after NumPy is imported
    results = {}
    for name, texts in job["texts"].items():
        seconds, lengths = timed(say, texts)
        first, _ = timed(lambda text: next(iter(stream(text))), texts)
        results[name] = {"whole": seconds, "first": first / len(texts), "audio": sum(lengths)}
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
