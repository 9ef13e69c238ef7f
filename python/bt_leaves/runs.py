"""One call of a leaf, from `start` to `end`: a plain function on a thread, or an `async def` on the event loop."""

import asyncio
import builtins
import contextlib
import inspect
import threading
from collections.abc import Coroutine
from types import FrameType
from typing import TYPE_CHECKING, Any

from . import places
from .leaves import Leaf, Misuse
from .marks import Failure, Halted, current
from .places import Place
from .values import line_of

if TYPE_CHECKING:
    from .runner import Runner


class Run:
    """The thread that reads messages calls start, halt, where and interrupt."""

    def __init__(self, runner: "Runner", number: int, leaf: Leaf, inputs: dict[str, Any]) -> None:
        self.runner, self.number, self.leaf, self.inputs = runner, number, leaf, inputs
        self.halted = False
        self.over = False  # Halted or ended.
        self.unawaited: dict[object, tuple[Coroutine[Any, Any, Any], str, int]] = {}
        self.context = runner.context.copy()
        self.context.run(current.set, self)

    def start(self) -> None:
        raise NotImplementedError

    def halt(self) -> None:
        self.halted = self.over = True

    def interrupt(self) -> None:
        raise NotImplementedError

    def frames(self) -> list[FrameType]:
        raise NotImplementedError

    def where(self) -> str:
        home = self.runner.home
        stack = (Place(frame.f_code.co_filename, frame.f_lineno) for frame in self.frames())
        return home.short(home.innermost(stack, self.leaf.place))

    def _call(self) -> Any:
        if self.halted:
            raise Halted
        servers = {name: server._bind(self, i) for i, (name, server) in enumerate(self.leaf.servers.items())}
        return self.leaf.call(self.inputs, servers)

    def _returned(self, value: Any) -> bytes:
        for call, file, line in self.unawaited.values():
            if inspect.getcoroutinestate(call) == inspect.CORO_CREATED:
                raise Misuse("this call was never awaited, so nothing was sent; put await before it", Place(file, line))
        outcome = self.leaf.outcome(value)
        try:
            return line_of(type="end", run=self.number, **outcome)
        except ValueError as error:
            raise Misuse(f"the outputs of {self.leaf.name}: {error}") from None

    def raised(self, error: BaseException) -> bytes:
        """Returns the `end` of a run that this stopped."""
        # A TaskGroup wraps what its tasks raise, even a failure that was meant.
        while isinstance(error, getattr(builtins, "BaseExceptionGroup", ())):
            parts = error.exceptions  # type: ignore[attr-defined]
            error = next((part for part in parts if not isinstance(part, Failure)), parts[0])
        if self.halted and isinstance(error, (Halted, asyncio.CancelledError)):
            return line_of(type="end", run=self.number)
        if isinstance(error, Failure):
            return line_of(type="end", run=self.number, error=places.text(error) or f"{self.leaf.name} failed")
        home = self.runner.home
        if isinstance(error, Misuse):
            place = error.place or home.raised_at(error.__cause__ or error, self.leaf.place)
            reason = trace = f"{home.short(place)}: {places.text(error)}"
        else:
            reason = trace = f"{home.short(home.raised_at(error, self.leaf.place))}: {places.summary(error)}"
            with contextlib.suppress(Exception):  # Formatting it runs the user's code.
                trace = places.trace(error)
        return line_of(type="end", run=self.number, error=reason, trace=trace)

    def end(self, line: bytes) -> None:
        self.runner.end(self, line)
        self.unawaited.clear()
        del self.context, self.inputs  # The context refers back to the run, which would wait for the collector.


class PlainRun(Run):
    worker: threading.Thread | None = None
    _exposed = False  # Halted may be raised in the worker.

    def start(self) -> None:
        self._lock = threading.Lock()
        self.runner.spawn(self)

    def execute(self) -> bytes:
        """Calls the function on this thread, and returns the `end`."""
        worker = self.worker = threading.current_thread()
        try:
            try:
                self._exposed = True
                return self._returned(self.context.run(self._call))
            finally:
                # An interrupt is raised at most once, so it lands before the end of this block or is taken back.
                with self._lock:
                    interrupted, self._exposed = not self._exposed, False
                if interrupted:
                    _raise_in(worker, None)
        except BaseException as error:
            return self.raised(error)

    def interrupt(self) -> None:
        with self._lock:
            if self._exposed and self.worker:
                self._exposed = False
                _raise_in(self.worker, Halted)

    def frames(self) -> list[FrameType]:
        return places.calling(self.worker) if self.worker else []


def _raise_in(thread: threading.Thread, error: type[BaseException] | None) -> None:
    with contextlib.suppress(ImportError):  # A Python that was built without libffi can only report the run.
        import ctypes

        ident = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(error) if error else None)


class Task(asyncio.Task[Any]):
    """A task that belongs to the run that created it."""

    swept = False

    def __init__(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> None:
        super().__init__(coroutine, loop=loop, **options)
        run = current.get()
        if isinstance(run, AsyncRun):
            run.tasks[self] = None
            self.add_done_callback(run.tasks.pop)

    def sweep(self) -> None:
        self.swept = True
        super().cancel()

    def cancel(self, msg: Any = None) -> bool:
        # A task passes its cancellation on to those that it waits for, which would cut their `finally` short.
        if self.swept and asyncio.current_task(self.get_loop()) not in (None, self):
            return not self.done()
        return super().cancel(msg)


class AsyncRun(Run):
    interrupted = False

    def start(self) -> None:
        self.tasks: dict[Task, None] = {}  # In the order of their creation, which a set would lose.
        self.runner.loop.call_soon_threadsafe(self._begin, context=self.context)

    def _begin(self) -> None:
        Task(self.runner.loop, self._execute()).add_done_callback(self._done)

    async def _execute(self) -> bytes:
        try:
            value = self._call()
            return self._returned(await value if inspect.isawaitable(value) else value)
        except BaseException as error:
            return self.raised(error)

    def _done(self, task: "asyncio.Task[bytes]") -> None:
        try:
            line = task.result()
        except BaseException as error:  # It was cancelled before its first step, or interrupted in its last.
            line = self.raised(error)
        self.over = True
        self._sweep()
        self.end(line)

    def _sweep(self, again: bool = False) -> None:
        for task in list(self.tasks):
            if again or not task.swept:
                task.sweep()

    def halt(self) -> None:
        super().halt()
        self.runner.loop.call_soon_threadsafe(self._sweep)

    def interrupt(self) -> None:
        self.interrupted = True
        self.runner.loop.call_soon_threadsafe(self._sweep, True)
        if self.has_loop():
            self.runner.break_in()

    def has_loop(self) -> bool:
        """Tells whether the event loop is inside one of this run's coroutines."""
        return any(getattr(task.get_coro(), "cr_running", False) for task in list(self.tasks))

    def frames(self) -> list[FrameType]:
        if self.has_loop():
            return places.calling(threading.main_thread())
        return [frame for task in reversed(list(self.tasks)) for frame in places.awaiting(task.get_coro())]


def on_break_in(signal: int, frame: FrameType | None) -> None:
    """Handles the signal for a run that blocks the event loop, which may have moved on since it was sent."""
    run = current.get()
    if not isinstance(run, AsyncRun) or not run.interrupted or not run.has_loop():
        return
    # Python 3.10 leaves a lock held if a handler raises just as its `with` is being left.
    if not run.runner.lock._is_owned():  # type: ignore[attr-defined]
        raise Halted
