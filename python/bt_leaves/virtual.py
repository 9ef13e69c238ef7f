"""Acts on the executor's messages in virtual time, for scenarios.

The event loop and each plain run are parties, of which only the one with the baton runs. After each message, the
thread that read it hands the baton round until none has work at that time, and then sends what they said.
Times are nanoseconds since the `now` of the load, which keeps the event loop's floats exact enough.
"""

import asyncio
import dataclasses
import random
import selectors
import threading
from collections import deque
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from . import places, times
from .marks import Halted, current
from .runner import GRACE, Inbox, Runner
from .runs import AsyncRun, PlainRun, Run
from .values import Message, line_of

PATIENCE = 2.0  # Seconds of real time before a run is stuck.
UPTIME = 100_000 * 10**9  # What a monotonic clock reads at first. Code takes 0 for long ago.
RESOLUTION = 1e-7  # Of the event loop's timers. asyncio's own is finer than a float is after some weeks.


class Party:
    def __init__(self, wake: int | None, out: bool = False) -> None:
        self.wake = wake  # When it wants the baton.
        self.out = out  # It has the baton, or kept it.
        self.finished = False
        self.go: SimpleQueue[None] = SimpleQueue()
        self.back: SimpleQueue[None] = SimpleQueue()

    def park(self, wake: int | None) -> None:
        """Gives the baton back, and waits for it. The party's own thread calls this."""
        self.wake = wake
        self.back.put(None)
        self.go.get()

    def turn(self, patience: float) -> bool:
        """Hands it the baton, and tells whether that came back in time."""
        if not self.out:
            self.out = True
            self.go.put(None)
        try:
            self.back.get(timeout=patience)
        except Empty:
            return False
        self.out = False
        return True


@dataclasses.dataclass
class Held:
    """What a stuck run would have done by now."""

    steps: list[asyncio.Handle] = dataclasses.field(default_factory=list)
    end: bytes = b""


class VirtualRunner(Runner):
    loop: "Loop"

    def __init__(self, home: places.Home, origin: int) -> None:
        self.origin = origin
        self.now = 0
        self.main = Party(None, out=True)
        self.stuck: dict[Run, Held] = {}
        self._plain: dict[Run, Party] = {}
        self._newly_stuck: list[int] = []
        self._outbox: list[bytes] = []
        self._patience = PATIENCE
        self._main_asleep = self._broken_in = False
        super().__init__(home, Loop(self))
        random.seed(0)
        times.replace("sleep", self._sleep, lambda: _on_own_thread(current.get()))
        for name, zero in {"time": origin, "monotonic": UPTIME, "perf_counter": UPTIME}.items():
            times.replace(name, partial(lambda zero: (zero + self.now) / 10**9, zero), _reads_virtual_time)
            times.replace(name + "_ns", partial(lambda zero: zero + self.now, zero), _reads_virtual_time)

    def handle(self, message: Message) -> None:
        self.now = message.get("now", 0) - self.origin
        super().handle(message)
        wake = self._settle()
        idle: dict[str, Any] = {"now": self.origin + self.now}
        if wake is not None:
            idle["wake"] = min(self.origin + wake, (1 << 63) - 1)
        if self._newly_stuck:
            idle["stuck"], self._newly_stuck = self._newly_stuck, []
        self.send(None, line_of(type="idle", **idle))
        self._flush()

    def _flush(self) -> None:
        with self.lock:
            self.write(b"".join(self._outbox))
            self._outbox.clear()

    def _settle(self) -> int | None:
        """Lets every party do what it has to at this time, and returns when one next has work."""
        for run, party in self._parties():
            if party.out:
                self._turn(run, party)
        if not self._main_asleep:
            self.main.wake = self.now  # Only the loop knows whether it has work.
        while True:
            waiting = [(p.wake, run, p) for run, p in self._parties() if p.wake is not None and not p.out]
            if not waiting:
                return None
            wake, run, party = min(waiting, key=lambda entry: entry[0])
            if wake > self.now:
                return wake
            self._turn(run, party)

    def _parties(self) -> list[tuple[Run | None, Party]]:
        plain = [(run, party) for run, party in self._plain.items() if run not in self.stuck]
        return [*plain] if self._loop_is_held() else [(None, self.main), *plain]

    def _loop_is_held(self) -> bool:
        return any(isinstance(run, AsyncRun) and run.has_loop() for run in self.stuck)

    def _turn(self, run: Run | None, party: Party) -> None:
        if run is None:
            while not party.turn(self._patience):
                runs = self.async_runs()
                culprits = [run for run in runs if run.has_loop()] or [run for run in runs if self.loop.is_busy(run)]
                self._give_up_on(*(culprits or runs))
                self.loop.call_soon_threadsafe(lambda: None)
                if party.turn(0.1) or self._loop_is_held() or not culprits:
                    break
        elif not party.turn(self._patience):
            self._give_up_on(run)
        elif party.finished:
            del self._plain[run]

    def async_runs(self) -> list[AsyncRun]:
        return [run for run in list(self.runs.values()) if isinstance(run, AsyncRun) and run not in self.stuck]

    def _give_up_on(self, *runs: Run) -> None:
        with self.lock:
            for run in runs:
                if run.number in self.runs:
                    self.stuck[run] = Held()
                    self._newly_stuck.append(run.number)

    def send(self, run: Run | None, line: bytes) -> None:
        with self.lock:
            if run not in self.stuck:
                self._outbox.append(line)

    def end(self, run: Run, line: bytes) -> None:
        with self.lock:
            if run in self.stuck:
                self.stuck[run].end = line
            else:
                super().end(run, line)

    def halt(self, run: Run) -> None:
        with self.lock:
            held = self.stuck.pop(run, Held())
            super().halt(run)
            self.loop.resume(held.steps)
            if held.end:
                self.end(run, line_of(type="end", run=run.number))  # What it found depends on how long it was left.

    def spawn(self, run: PlainRun) -> None:
        party = Party(self.now)

        def work() -> bytes:
            party.go.get()
            return run.execute()

        def report(line: bytes) -> None:
            run.end(line)
            party.finished = True
            party.back.put(None)

        self.workers.submit(work, report)
        self._plain[run] = party

    def inbox(self, run: Run) -> Inbox:
        return PartyInbox(self, self._plain[run]) if _on_own_thread(run) else super().inbox(run)

    def _sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        run, until = current.get(), self.now + round(seconds * 1e9)
        if isinstance(run, PlainRun):
            while self.now < until:
                self._plain[run].park(until)
        elif self.now < until:  # It blocks the event loop, as it would in real time.
            self._main_asleep = True
            self.main.park(until)
            broken_in, self._broken_in, self._main_asleep = self._broken_in, False, False
            if broken_in:
                raise Halted

    def interrupt(self, run: Run) -> None:
        super().interrupt(run)
        if party := self._plain.get(run):
            party.wake = self.now  # It may be asleep.

    def break_in(self) -> None:
        if self._main_asleep:
            self._broken_in, self.main.wake = True, self.now
        else:
            super().break_in()

    def drain(self, drained: threading.Event) -> None:
        self._patience = GRACE / 2
        limit = self.now + round(GRACE * 1e9)
        while (wake := self._settle()) is not None and wake <= limit and self.runs:
            self.now = wake
        self._flush()

    def stop(self) -> None:
        super().stop()
        self.main.go.put(None)


class PartyInbox:
    def __init__(self, runner: VirtualRunner, party: Party) -> None:
        self._runner, self._party = runner, party
        self._events: deque[Message | None] = deque()

    def put(self, event: Message | None) -> None:
        self._events.append(event)
        self._party.wake = self._runner.now

    def get(self) -> Message | None:
        while not self._events:
            self._party.park(None)
        return self._events.popleft()


def _on_own_thread(run: Run | None) -> bool:
    if isinstance(run, PlainRun):
        return run.worker is threading.current_thread()
    return run is not None and threading.current_thread() is threading.main_thread()


def _reads_virtual_time() -> bool:
    """The import does too, since it may note a time that a leaf compares with."""
    return threading.current_thread() is threading.main_thread() or _on_own_thread(current.get())


class Selector(selectors.DefaultSelector):
    """Gives the baton back where the event loop would sleep."""

    def __init__(self, runner: VirtualRunner) -> None:
        super().__init__()
        self._runner = runner

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        runner = self._runner
        events = super().select(0)
        if events or timeout is not None and timeout < RESOLUTION / 2:
            return events
        if any(map(runner.loop.awaits_io, runner.async_runs())):
            runner.loop.last = None
            return super().select(None)
        runner.main.park(None if timeout is None else runner.now + round(timeout * 1e9))
        return []


class Loop(asyncio.SelectorEventLoop):
    _ready: deque[asyncio.Handle]

    def __init__(self, runner: VirtualRunner) -> None:
        self._runner = runner
        self._sockets = Selector(runner)
        self._jobs: dict[asyncio.Future[Any], Run | None] = {}
        self.last: Run | None = None  # The run that last had a step to take.
        super().__init__(self._sockets)
        self._clock_resolution = RESOLUTION

    def time(self) -> float:
        return self._runner.now / 10**9

    def call_soon(self, callback: Any, *arguments: Any, context: Any = None) -> asyncio.Handle:  # type: ignore[override]
        run = current.get() if context is None else context.get(current)
        with self._runner.lock:
            if run in self._runner.stuck:
                step = asyncio.Handle(callback, arguments, self, context)
                self._runner.stuck[run].steps.append(step)
                return step
        self.last = run
        return super().call_soon(callback, *arguments, context=context)

    def resume(self, steps: list[asyncio.Handle]) -> None:
        self._ready.extend(steps)

    def run_in_executor(self, executor: Any, function: Any, *arguments: Any) -> "asyncio.Future[Any]":  # type: ignore[override]
        job = super().run_in_executor(executor, function, *arguments)
        self._jobs[job] = current.get()
        job.add_done_callback(self._jobs.pop)
        return job

    def is_busy(self, run: AsyncRun) -> bool:
        return run is self.last if self.last else self.awaits_io(run)

    def awaits_io(self, run: AsyncRun) -> bool:
        return run in list(self._jobs.values()) or any(map(self._task_awaits_io, list(run.tasks)))

    def _task_awaits_io(self, task: "asyncio.Task[Any]") -> bool:
        """A future does not say what will resolve it, so this goes by the code that waits for it."""
        future = getattr(task, "_fut_waiter", None)
        frames = places.awaiting(task.get_coro())
        if not frames or isinstance(future, asyncio.Task) or type(future).__name__ == "_GatheringFuture":
            return False
        modules = [frame.f_globals.get("__name__", "") for frame in frames]
        if modules[-1] in ("asyncio.tasks", "asyncio.taskgroups", "bt_leaves.servers"):
            return False
        if modules[-1] in ("asyncio.locks", "asyncio.queues"):
            # The user's own wait for another task. A library's may be for a socket.
            callers = [f for f, module in zip(frames, modules, strict=True) if not module.startswith("asyncio.")]
            if not callers or self._runner.home.owns(callers[-1].f_code.co_filename):
                return False
        elif modules[-1].startswith("asyncio."):
            return True
        return len(self._sockets.get_map()) > 1  # One is the loop's own.
