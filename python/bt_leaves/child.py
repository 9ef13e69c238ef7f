"""The life of the process: its descriptors, the `load`, its threads and its exit. See docs/protocol.md."""

import asyncio
import atexit
import base64
import contextlib
import contextvars
import faulthandler
import io
import os
import signal
import sys
import threading
import traceback
from typing import BinaryIO, NoReturn

from .loading import load
from .marks import current
from .places import Home
from .runner import BREAK_IN, GRACE, INPUT, OUTPUT, STACKS, Runner
from .runs import PlainRun, on_break_in
from .times import sleep_in_slices
from .values import line_of, parse

VERSION = 1


def main() -> NoReturn:
    _set_up()
    lines = os.fdopen(INPUT, "rb", buffering=1 << 16, closefd=False)
    first = parse(lines.readline() or b"{}")
    if first.get("type") != "load":
        sys.exit(1 if first else 0)
    home = Home(first.get("file", ""))
    if first.get("virtual"):
        from .virtual import VirtualRunner

        runner: Runner = VirtualRunner(home, first.get("now", 0))
    else:
        runner = Runner(home, asyncio.new_event_loop())
        sleep_in_slices(lambda: isinstance(current.get(), PlainRun))
    closed = threading.Event()
    # It starts before the import, so that the end of the input is seen even if that hangs.
    threading.Thread(target=_read, args=(lines, runner, closed), name="reader", daemon=True).start()

    asyncio.set_event_loop(runner.loop)
    if first.get("version") == VERSION:
        runner.leaves, errors = load(home, base64.b64decode(first.get("source") or ""))
    else:
        reason = f"bt_leaves speaks version {VERSION} of the protocol, not {first.get('version')}"
        errors = [{"file": home.named, "message": reason}]
    runner.context = contextvars.copy_context()
    leaves = [leaf.describe() | home.fields(leaf.place) for leaf in runner.leaves.values()]
    runner.write(line_of(type="leaves", version=VERSION, leaves=leaves, errors=errors))

    while not closed.is_set():
        with contextlib.suppress(SystemExit, KeyboardInterrupt):  # asyncio lets these out of any task.
            runner.loop.run_forever()
    atexit._run_exitfuncs()
    with contextlib.suppress(Exception):
        sys.stdout.flush()
    os._exit(0)  # An ordinary exit would wait for the user's threads.


def _set_up() -> None:
    for descriptor in (INPUT, OUTPUT, STACKS):
        os.set_inheritable(descriptor, False)
    os.register_at_fork(  # A fork must not lose a SIGTERM to the handler below.
        before=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM]),
        after_in_parent=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM]),
        after_in_child=_disconnect,
    )
    faulthandler.enable(STACKS, all_threads=True)
    faulthandler.register(signal.SIGUSR1, STACKS, all_threads=True)
    signal.signal(BREAK_IN, on_break_in)
    # systemd signals every process of a service, but the executor says when runs end. SIG_IGN would be inherited.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    for stream in (sys.stdout, sys.stderr):
        # Unbuffered, print writes a word at a time, and the lines of two runs get mixed.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True, write_through=False)


def _disconnect() -> None:
    """Keeps a fork, such as multiprocessing makes, from speaking for this process or hiding its death."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (INPUT, OUTPUT, STACKS):
        os.dup2(nothing, descriptor, inheritable=False)
    os.close(nothing)
    current.set(None)  # Nor is it the run: in virtual time, nobody would end its sleeps.


def _read(lines: BinaryIO, runner: Runner, closed: threading.Event) -> None:
    try:
        for line in lines:
            if line.endswith(b"\n"):  # Otherwise the executor died in mid-write.
                runner.handle(parse(line))
        # Neither a leaf that keeps the main thread nor an atexit handler may keep the process.
        threading.Timer(2 * GRACE, os._exit, [0]).start()
        runner.close()
        closed.set()
        runner.stop()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
