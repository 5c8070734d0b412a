"""Lets one signature serve as both a blocking and an asyncio method."""
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

Params = ParamSpec("Params")
Result = TypeVar("Result")


class Blocking:
    """Marks a class whose `call` returns the result."""


class Awaiting:
    """Marks a class whose `call` is a coroutine."""


class RemoteMethod(Generic[Params, Result]):
    """Passes its keyword arguments to the owner's `call`, with `as_` and `from_` respelled."""

    def __init__(self, name: str, signature: Callable[Concatenate[Any, Params], Result]) -> None:
        @wraps(signature)
        def method(owner: Any, /, **args: Any) -> Any:
            return owner.call(name, {key.removesuffix("_"): value for key, value in args.items()})

        self._method: Any = method

    @overload
    def __get__(self, owner: Blocking, kind: type) -> Callable[Params, Result]:
        ...

    @overload
    def __get__(self, owner: Awaiting, kind: type) -> Callable[Params, Coroutine[Any, Any, Result]]:
        ...

    def __get__(self, owner: object, kind: type) -> Any:
        return self._method.__get__(owner, kind)


def remote(
    name: str,
) -> Callable[[Callable[Concatenate[Any, Params], Result]], RemoteMethod[Params, Result]]:
    return lambda signature: RemoteMethod(name, signature)
