"""Time a key's echo, a stop and a pause through a real Speech Dispatcher.

    python benchmarks/screen_reader.py

It needs Linux, and Debian's speech-dispatcher. The server is a private one. It plays through libao and ALSA into a
pipe, which is read here at the pace of a sound card.
"""

import argparse
import contextlib
import fcntl
import os
import socket
import statistics
import string
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

RATE = 24_000
LOUD = 100  # of 32,767
TEXT = "The quick brown fox jumps over the lazy dog, while a long and rambling sentence goes on and on around it. " * 50


class SoundCard:
    """Notes what is played, and when each block of it left the server."""

    def __init__(self):
        self._output, self.input = os.pipe2(os.O_DIRECT)  # in packets, so that it holds only one of ALSA's periods
        fcntl.fcntl(self.input, fcntl.F_SETPIPE_SZ, 4096)
        self.blocks = []
        self.is_paced = True
        threading.Thread(target=self._play, daemon=True).start()

    def _play(self):
        due = 0
        while data := os.read(self._output, 4096):
            now, samples = time.perf_counter(), np.frombuffer(data, "<i2")
            self.blocks.append((now, samples))
            due = max(due, now - 0.002) + self.is_paced * len(samples) / RATE
            time.sleep(max(0, due - now))
        os.close(self._output)


@contextlib.contextmanager
def private_server(folder, config=""):
    """Yields its environment, its socket's path and its sound card. It finds the module as a user's server would."""
    address, card = folder / "socket", SoundCard()
    folders = {f"XDG_{name}": folder / name for name in ("CONFIG_HOME", "DATA_HOME", "CACHE_HOME", "RUNTIME_DIR")}
    for each in folders.values():
        each.mkdir(mode=0o700)
    own = folders["XDG_CONFIG_HOME"] / "speech-dispatcher"
    own.mkdir()
    (own / "speechd.conf").write_text(f'AudioOutputMethod "libao"\nDefaultVolume 100\nDisableAutoSpawn\n{config}')
    (folder / "alsa.conf").write_text(f"pcm.default {{ type file slave.pcm {{ type null }} file {card.input} }}")
    (folder / ".libao").write_text("default_driver=alsa\ndev=default\nbuffer_time=20\nuse_mmap=no\n")
    extra = {"HOME": folder, "ALSA_CONFIG_PATH": folder / "alsa.conf", "SPEECHD_ADDRESS": f"unix_socket:{address}"}
    environment = os.environ | {name: str(value) for name, value in (folders | extra).items()}
    install = [sys.executable, "-m", "parrotlet", "speechd", "install"]
    subprocess.run(install, env=environment, check=True, capture_output=True)
    command = ["speech-dispatcher", "-s", "-t", "0", "-c", "unix_socket", "-S", address, "-L", folder]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, pass_fds=[card.input], **quiet) as server:
        try:
            while not address.exists():
                if server.poll() is not None:
                    raise RuntimeError("speech-dispatcher did not start")
                time.sleep(0.02)
            yield environment, address, card
        finally:
            card.is_paced = False
            server.terminate()
            server.wait()
            os.close(card.input)


class Client:
    """SSIP, which is the protocol that Orca speaks."""

    def __init__(self, address):
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(20)
        self._socket.connect(str(address))
        self._lines = self._socket.makefile("rb")
        for setting in (
            "CLIENT_NAME me:benchmark:main",
            "OUTPUT_MODULE parrotlet",
            "LANGUAGE en",
            "NOTIFICATION all on",
        ):
            self.ask(f"SET self {setting}", "2")

    def ask(self, command, code):
        self._socket.sendall(f"{command}\r\n".encode())
        while not ((line := self._lines.readline().decode()).startswith(code) and line[3] == " "):
            if not line:
                raise RuntimeError("the server has gone")


def echo_seconds(client, card, key):
    card.blocks.clear()
    began = time.perf_counter()
    client.ask(f"KEY {key}", "702")
    time.sleep(0.2)
    return next(at for at, samples in card.blocks if np.abs(samples).max() > LOUD) - began


def stop_seconds(client, card, command, code, delay):
    """Until the server says that it has stopped playing. A device's own buffer is not counted."""
    client.ask("SPEAK", "230")
    client.ask(f"{TEXT}\r\n.", "701")
    time.sleep(delay)
    began = time.perf_counter()
    client.ask(command, code)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=26)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder, private_server(Path(folder)) as (_, address, card):
        client = Client(address)
        echo_seconds(client, card, "space")  # waits for the voice to open
        times = {"A key's echo, to first sound": [], "A stop, to silence": [], "A pause, to silence": []}
        echoes, stops, pauses = times.values()
        for index in range(rounds):
            delay = 0.8 + 0.013 * index
            echoes.append(echo_seconds(client, card, string.ascii_lowercase[index % 26]))
            stops.append(stop_seconds(client, card, "CANCEL self", "703", delay))
            time.sleep(0.2)
            pauses.append(stop_seconds(client, card, "PAUSE self", "704", delay))
            client.ask("RESUME self", "705")
            client.ask("CANCEL self", "703")
            time.sleep(0.2)
    print("| | median | longest |\n| --- | ---: | ---: |")
    for name, seconds in times.items():
        print(f"| {name} | {1000 * statistics.median(seconds):.1f} ms | {1000 * max(seconds):.1f} ms |")


if __name__ == "__main__":
    main()
