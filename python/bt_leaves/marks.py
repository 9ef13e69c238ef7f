"""How a function says that it is a leaf, that it failed, and how it learns of a halt."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

if TYPE_CHECKING:
    from .runs import Run
    from .values import Message

F = TypeVar("F", bound=Callable[..., Any])

current: "ContextVar[Run | None]" = ContextVar("run", default=None)


class Failure(Exception):
    """Fails the leaf on purpose. Its text is the reason, and no traceback is logged."""

    result: "Message | None" = None  # What the server answered, in a ServerFailure.


class Halted(BaseException):
    """Ends a run that was halted. It is no Exception, so that `except Exception` lets it pass."""


def halted() -> bool:
    """Tells whether the calling run was halted. It is False outside a run."""
    run = current.get()
    return run is not None and run.halted


class Mark(NamedTuple):
    condition: bool
    guard: bool
    hides: Any  # The leaf that had this name in the module before, if any.


def mark_of(value: object) -> Mark | None:
    mark = inspect.getattr_static(value, "__leaf__", None)  # A plain getattr would wake lazy modules and proxies.
    return mark if isinstance(mark, Mark) else None


def _mark(function: Any, condition: bool, guard: bool) -> Any:
    if function is None:
        return lambda function: _mark(function, condition, guard)
    inner = inspect.unwrap(function)
    if not inspect.isfunction(inner):
        raise TypeError(f"only a function can be a leaf, not {function!r}")
    earlier = inner.__globals__.get(function.__name__)
    hides = earlier if mark_of(earlier) and inspect.unwrap(earlier) is not inner else None  # type: ignore[arg-type]
    function.__leaf__ = Mark(condition, guard, hides)
    return function


@overload
def leaf(function: F, /) -> F: ...
@overload
def leaf() -> Callable[[F], F]: ...
def leaf(function: Any = None, /) -> Any:
    """Makes a function a leaf of the same name. Its parameters are the inputs, and it returns the outputs."""
    return _mark(function, False, False)


@overload
def condition(function: F, /) -> F: ...
@overload
def condition(*, guard: bool = False) -> Callable[[F], F]: ...
def condition(function: Any = None, /, *, guard: bool = False) -> Any:
    """Makes a function that returns a bool a condition of the same name."""
    return _mark(function, True, bool(guard))
