"""ROS actions and services, which a leaf reaches through the executor."""

import asyncio
import contextlib
import copy
import inspect
import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from .marks import Failure, Halted
from .values import Message, encode

if TYPE_CHECKING:
    from .runs import Run

OnFeedback = Callable[[Message], object]


class ServerFailure(Failure):
    """A goal or a call failed. `result` is what the server answered, or None."""

    def __init__(self, reason: str, result: Message | None = None) -> None:
        super().__init__(reason)
        self.result = result


def text_of(value: Any) -> str:
    """Returns an encoded value as a tree file would have it."""
    if isinstance(value, list):
        return ";".join(map(text_of, value))
    if isinstance(value, str):
        return str.__str__(value)  # Not str(value), which names a member of an Enum.
    if isinstance(value, (int, float)):
        return json.dumps(value)
    raise TypeError(f"expected text, a number, a bool or a list of those, got {value!r}")


class Server:
    kind: ClassVar[str]

    def __init__(self, name: str, type: str, **ports: object) -> None:
        if not isinstance(name, str) or not isinstance(type, str):
            raise TypeError('give the name and the type as text, as in Action("spin", "nav2_msgs/action/Spin")')
        self.name, self.type = name, type
        self.ports = {port: text_of(encode(value)) for port, value in ports.items() if value is not None}
        self._run: Run | None = None
        self._index = 0

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {self.type!r})"

    def _bind(self, run: "Run", index: int) -> "Server":
        bound = copy.copy(self)
        bound._run, bound._index = run, index
        return bound

    def _call(self, message: object, fields: dict[str, Any], on_feedback: OnFeedback | None) -> Any:
        run = self._run
        if run is None:
            raise RuntimeError(
                f"{self!r} belongs to no run: make it the default of a parameter of the leaf, and call that parameter"
            )
        if run.over:
            raise Halted
        body = {} if message is None else encode(message)
        if not isinstance(body, dict):
            raise TypeError(f"{self!r} takes a dict, a message or keywords, not {type(message).__name__}")
        body |= encode(fields)
        if asyncio._get_running_loop() is None:
            return self._block(run, body, on_feedback)
        token, caller = object(), sys._getframe(2)
        call = self._wait(run, body, on_feedback, token)
        run.unawaited[token] = call, caller.f_code.co_filename, caller.f_lineno
        return call

    def _block(self, run: "Run", body: Any, on_feedback: OnFeedback | None) -> Message:
        inbox = run.runner.inbox(run)
        with run.runner.request(run, self._index, body, on_feedback is not None, inbox.put):
            while (event := inbox.get()) and event.type == "feedback":
                if on_feedback and not run.over:
                    on_feedback(event.get("message") or Message())
        return _result(event)

    async def _wait(self, run: "Run", body: Any, on_feedback: OnFeedback | None, token: object) -> Message:
        run.unawaited.pop(token, None)
        loop = asyncio.get_running_loop()
        inbox: asyncio.Queue[Message | None] = asyncio.Queue()

        def put(event: Message | None) -> None:
            with contextlib.suppress(RuntimeError):  # A loop of the user's own may be closed by now.
                loop.call_soon_threadsafe(inbox.put_nowait, event)

        with run.runner.request(run, self._index, body, on_feedback is not None, put):
            while (event := await inbox.get()) and event.type == "feedback":
                if on_feedback and inspect.isawaitable(step := on_feedback(event.get("message") or Message())):
                    await step
        return _result(event)


def _result(reply: Message | None) -> Message:
    if reply is None:
        raise Halted
    if reply.get("error"):
        raise ServerFailure(reply.error, reply.get("message"))
    return reply.get("message") or Message()


class Action(Server):
    """An action server, to be the default of a leaf's parameter. Keywords set ports of RosAction."""

    kind = "action"

    def __call__(self, goal: object = None, /, *, on_feedback: OnFeedback | None = None, **fields: Any) -> Any:
        """Sends a goal, and gives its result as a Message. An `async def` awaits this; a plain function blocks."""
        return self._call(goal, fields, on_feedback)


class Service(Server):
    """A service, to be the default of a leaf's parameter. Keywords set ports of RosService."""

    kind = "service"

    def __call__(self, request: object = None, /, **fields: Any) -> Any:
        """Gives the response as a Message. An `async def` awaits this; a plain function blocks."""
        return self._call(request, fields, None)
