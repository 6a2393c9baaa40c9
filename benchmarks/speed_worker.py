"""Time one engine in this process, for speed.py. It runs in the peers' environment too, so it needs only the engine."""

import argparse
import json
import sys
import time

from engines import ENGINES


def timed(action, texts):
    began = time.perf_counter()
    results = [action(text) for text in texts]
    return time.perf_counter() - began, results


def main():
    job = json.load(sys.stdin)
    say, stream, rate = ENGINES[job["engine"]](job["threads"], job["piper_model"])
    for text in job["warm_up"]:
        say(text)
    time.sleep(0.3)  # BLAS's threads spin for a while after NumPy is imported
    results = {}
    for name, texts in job["texts"].items():
        seconds, lengths = timed(lambda text: len(say(text)) / rate, texts)
        first, _ = timed(lambda text: next(iter(stream(text))), texts)
        results[name] = {"whole": seconds, "first": first / len(texts), "audio": sum(lengths)}
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, epilog="The job is JSON on standard input.").parse_args()
    main()
