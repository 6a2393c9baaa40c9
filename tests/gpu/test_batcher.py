import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch

from parrotlet.errors import ParrotletError
from parrotlet.gpu.batcher import Batcher, Task
from parrotlet.gpu.batches import Batched
from parrotlet.gpu.replay import Replays
from tests.gpu.pretend import Tapes, cpu_device


def test_work_that_starts_together_stays_together_and_on_one_thread():
    batcher, batches, threads = Batcher(), [], set()

    def double(requests):
        batches.append(len(requests))
        threads.add(threading.get_ident())
        return [2 * request for request in requests]

    def work(calls):
        value = 1
        for _ in range(calls):
            value = batcher.call(task, value)
        return value

    task = Task(double)
    assert batcher.together(work, [0, 1, 2, 3] * 25) == [1, 2, 4, 8] * 25
    assert batches == [75, 50, 25]
    assert len(threads) == 1


def test_answered_threads_take_turns_and_are_used_again():
    batcher, task, awake, counts, threads = Batcher(), Task(list), set(), [], set()

    def work(item):
        batcher.call(task, item)
        awake.add(item)
        time.sleep(0.001)  # so that any other thread which may run does
        counts.append(len(awake))
        awake.remove(item)
        threads.add(threading.current_thread())

    for _ in range(5):
        batcher.together(work, range(20))
    assert len(counts) == 100
    assert max(counts) <= 2
    assert len(threads) < 40


def test_a_quick_task_passes_a_slow_one():
    batcher, order = Batcher(), []
    slow, quick = (Task(lambda requests: [order.append(request) for request in requests]) for _ in range(2))
    slow.last_seconds = 60

    def work(task):
        for _ in range(1 if task is slow else 3):
            batcher.call(task, task)

    batcher.together(work, [slow, quick])
    assert order == [quick, quick, quick, slow]


def test_a_failure_reaches_its_callers_and_the_device_goes_on():
    def exhausted(requests):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB.\nSee the documentation.")

    device = cpu_device()
    task = device.task(exhausted)
    with pytest.raises(ParrotletError, match=r"^the device cpu failed \(CUDA out of memory\): .*$"):
        device.batcher.together(lambda item: device.batcher.call(task, item), range(3))
    with pytest.raises(ZeroDivisionError):
        device.batcher.together(lambda item: device.batcher.call(Task(list), 1 / item), range(3))
    assert device.batcher.call(Task(list), 7) == 7


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_is_refused_rather_than_left_waiting():
    code = "import os; from parrotlet.gpu.batcher import *; b = Batcher(); os.fork() or b.call(Task(list), 1)"
    assert b"with spawn" in subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60).stderr


def test_batches_are_sorted_bounded_and_cut_apart_again(device):
    def running_sums(layout, sequences):
        shapes.append((layout.rows, layout.size))
        return [layout.fetched(layout.padded(sequences).masked_fill(layout.padding, 0).flip(1).cumsum(1).flip(1))]

    shapes, random = [], np.random.default_rng(0)
    network = Batched(device, running_sums, most=2000)
    sequences = [random.integers(0, 9, (1, length)) for length in [2500, *random.integers(1, 200, 150)]]
    for sequence, [sums] in zip(sequences, device.batcher.together(network, sequences), strict=True):
        assert np.array_equal(sums, sequence[:, ::-1].cumsum(1)[:, ::-1])
    assert max(rows * size for rows, size in shapes[1:]) <= 2000
    assert sum(rows * size for rows, size in shapes) < 1.3 * sum(sequence.size for sequence in sequences)


def test_a_function_is_recorded_once_for_each_shape_and_replays_in_place(device):
    def count(state):
        ran.append(len(state))
        return [state.add_(1) * 2]

    def three_calls(starts):
        replay = device.replays.of(count, device.upload(starts))
        return [[device.download(*replay())[0].tolist() for _ in range(3)]]

    ran, task = [], device.task(three_calls)
    assert device.batcher.call(task, np.array([0])) == [[2], [4], [6]]
    assert device.batcher.call(task, np.array([0, 5])) == [[2, 12], [4, 14], [6, 16]]
    assert device.batcher.call(task, np.array([10])) == [[22], [24], [26]]
    assert ran == [1, 1, 2, 2]


def test_replays_are_bounded_and_forgotten_with_their_recorder():
    recorders = []
    replays = Replays(lambda: recorders.append(Tapes()) or recorders[-1])
    first = replays.of(list, torch.zeros(0))
    assert replays.of(list, torch.zeros(0)) is first
    for size in range(1, 60):
        replays.of(list, torch.zeros(size))
    assert replays.of(list, torch.zeros(0)) is not first
    assert len(recorders) == 2
    replays.of(list, torch.empty(1 << 30, device="meta"))
    assert len(recorders) == 3
