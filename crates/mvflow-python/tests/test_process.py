"""Threads, signals and forks."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither fork nor these signals")

PRELUDE = """
import itertools, os, signal, sys, threading
import numpy as np, mvflow
frame = np.random.default_rng(1).integers(0, 256, (300, 400), np.uint8)
"""


def run(script):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_other_threads_run_during_a_call():
    done = run("""
        context, ticks = mvflow.Context("cpu"), 0
        sys.setswitchinterval(100)
        worker = threading.Thread(target=context.flow, args=(frame, frame))
        worker.start()
        print(worker.is_alive())
    """)
    assert done.stdout == "True\n", done.stderr


def test_ctrl_c_ends_an_endless_stream():
    done = run("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        list(mvflow.analyze(itertools.repeat(frame)))
    """)
    assert "KeyboardInterrupt" in done.stderr


@pytest.mark.parametrize("backend", ["cpu", "wgpu"])
def test_a_forked_child_gets_an_error_and_can_exit(backend):
    done = run(f"""
        context = mvflow.Context("{backend}")
        context.pyramid(frame)
        if os.fork() == 0:
            context.pyramid(frame)
        os.wait()
        print(len(context.pyramid(frame)))
    """)
    assert done.stdout == "3\n" and "spawn" in done.stderr


def test_a_child_that_is_forked_before_the_first_call_works():
    done = run("""
        if os.fork():
            os.wait()
        print(len(mvflow.pyramid(frame)))
    """)
    assert done.stdout == "3\n3\n", done.stderr
