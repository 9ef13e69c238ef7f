"""Acts on the executor's messages, in real time.

One thread reads and handles them, so that halts are heard while a leaf blocks the event loop. The loop has the main
thread. A plain function never touches the loop, and its thread writes its messages itself.
"""

import asyncio
import contextlib
import contextvars
import itertools
import os
import signal
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any, Protocol

from .leaves import Leaf
from .marks import Halted
from .places import Home
from .runs import AsyncRun, PlainRun, Run, Task
from .values import Message, line_of
from .workers import Workers

INPUT, OUTPUT, STACKS = 3, 4, 5
GRACE = 1.0  # Seconds that runs get to end in, once the input has.
BREAK_IN = signal.SIGURG  # Harmless even if the user's code resets its handler.

Put = Callable[[Message | None], None]  # Takes feedback or a reply, or None when the run is over.


class Inbox(Protocol):
    def put(self, event: Message | None, /) -> None: ...
    def get(self) -> Message | None: ...


class Runner:
    def __init__(self, home: Home, loop: asyncio.AbstractEventLoop) -> None:
        self.home, self.loop = home, loop
        self.leaves: dict[str, Leaf] = {}
        self.context = contextvars.Context()
        self.runs: dict[int, Run] = {}
        self.workers = Workers()
        self.lock = threading.RLock()  # For the output and the requests.
        self._requests: dict[int, tuple[Run, Put]] = {}
        self._numbers = itertools.count(1)
        self._drained: threading.Event | None = None
        loop.set_task_factory(Task)

    def write(self, line: bytes) -> None:
        with self.lock:
            try:
                rest = memoryview(line)
                while rest:
                    rest = rest[os.write(OUTPUT, rest) :]
            except BrokenPipeError:
                pass  # The input is about to end too.

    def send(self, run: Run | None, line: bytes) -> None:
        self.write(line)

    def handle(self, message: Message) -> None:
        kind = message.get("type")
        if kind == "start":
            self._start(message.get("run", 0), message.get("leaf", ""), message.get("inputs") or {})
        elif kind in ("halt", "locate", "interrupt") and (run := self.runs.get(message.get("run", 0))):
            self.halt(run)
            # With the lock, the run is not half-way through a write; and once halted it begins none.
            with self.lock:
                if kind == "locate" and run.number in self.runs:
                    self.send(run, line_of(type="overdue", run=run.number, where=run.where()))
                elif kind == "interrupt" and run.number in self.runs:
                    run.interrupt()
        elif kind in ("feedback", "reply"):
            find = self._requests.pop if kind == "reply" else self._requests.get
            with self.lock:
                request = find(message.get("request", 0), None)
            if request:
                request[1](message)
        elif kind == "ping":
            self.loop.call_soon_threadsafe(self.send, None, line_of(type="pong"))

    def _start(self, number: int, name: str, inputs: dict[str, Any]) -> None:
        leaf = self.leaves.get(name)
        if leaf is None:
            reason = f"{self.home.named} has no leaf {name}"
            self.send(None, line_of(type="end", run=number, error=reason, trace=reason))
            return
        run = self.runs[number] = (AsyncRun if leaf.is_async else PlainRun)(self, number, leaf, inputs)
        try:
            run.start()
        except RuntimeError as error:  # No more threads are to be had.
            run.end(run.raised(error))

    def spawn(self, run: PlainRun) -> None:
        self.workers.submit(run.execute, run.end)

    def halt(self, run: Run) -> None:
        with self.lock:
            if not run.halted:
                run.halt()
                self._drop_requests(run)

    def break_in(self) -> None:
        signal.pthread_kill(threading.main_thread().ident or 0, BREAK_IN)

    def end(self, run: Run, line: bytes) -> None:
        with self.lock:
            run.over = True
            self._drop_requests(run)
            self.runs.pop(run.number, None)
            if self._drained and not self.runs:
                self._drained.set()
            self.send(run, line)

    def inbox(self, run: Run) -> Inbox:
        """Returns what a blocking call waits on."""
        return SimpleQueue[Message | None]()

    @contextlib.contextmanager
    def request(self, run: Run, server: int, body: Any, feedback: bool, put: Put) -> Iterator[None]:
        """Sends a request, and withdraws it if the block is left before the reply."""
        number = next(self._numbers)
        line = line_of(type="request", run=run.number, request=number, server=server, message=body, feedback=feedback)
        with self.lock:
            if run.over:
                raise Halted
            self._requests[number] = run, put
            self.send(run, line)
        try:
            yield
        finally:
            if not run.over:
                with self.lock:
                    if self._requests.pop(number, None):
                        self.send(run, line_of(type="withdraw", run=run.number, request=number))

    def _drop_requests(self, run: Run) -> None:
        for number, (owner, put) in list(self._requests.items()):
            if owner is run:
                del self._requests[number]
                put(None)

    def close(self) -> None:
        """Halts every run, and waits for them."""
        with self.lock:
            self._drained = threading.Event()
            for run in list(self.runs.values()):
                self.halt(run)
        self.drain(self._drained)
        for run in list(self.runs.values()):
            if isinstance(run, AsyncRun):
                run.interrupt()  # The main thread is needed for the exit.

    def stop(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)

    def drain(self, drained: threading.Event) -> None:
        if self.runs:
            drained.wait(GRACE)
