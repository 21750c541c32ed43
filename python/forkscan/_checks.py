"""Checks of the public functions' arguments. Each error names the argument, and says what it may be."""

import operator
import os
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from ._errors import UsageError, UsageIndexError, UsageKeyError, UsageTypeError

Value = TypeVar("Value")


def wrong_type(name: str, value: object, wanted: str) -> UsageTypeError:
    return UsageTypeError(f"{name} must be {wanted}, not {reprlib.repr(value)} ({type(value).__name__})")


def _integer(name: str, value: object) -> int:
    unchecked: Any = value
    try:
        return operator.index(unchecked)
    except TypeError:
        raise wrong_type(name, value, "a whole number") from None


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """A float such as 1e6 is one too."""
    number = int(value) if isinstance(value, float) and value.is_integer() else _integer(name, value)
    if number < least or (most is not None and number > most):
        allowed = f"{least} or more" if most is None else f"from {least} to {most}"
        raise UsageError(f"{name} is {number}; it must be {allowed}")
    return number


def row_number(row: object, rows: int) -> int:
    """A negative one counts from the end."""
    number = _integer("row", row)
    if not -rows <= number < rows:
        raise UsageIndexError(f"row {number} is outside the {rows} rows")
    return number % rows


def switch(name: str, value: object) -> bool:
    """Python itself would take "no" for True."""
    if value is not None and not isinstance(value, int | np.integer | np.bool_):
        raise wrong_type(name, value, "True or False")
    return bool(value)


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    listed = list(choices)
    if isinstance(value, str) and value in listed:
        return str(value)
    error = UsageError if isinstance(value, str) else UsageTypeError
    raise error(f"{name} is {reprlib.repr(value)}; choose from {', '.join(listed)}")


def some_of(name: str, values: object, choices: Iterable[str]) -> list[str]:
    """From one name, or several."""
    listed = list(choices)
    if isinstance(values, bytes) or not isinstance(values, Iterable):
        raise wrong_type(name, values, f"one or more of {', '.join(listed)}")
    return [one_of(f"a name in {name}", value, listed) for value in ([values] if isinstance(values, str) else values)]


def path_text(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, value, "a path")
    if "\0" in (text := os.fsdecode(value)):
        raise UsageError(f"{name} is {text!r}; a path cannot hold a null character")
    return text


def input_paths(inputs: object) -> list[str]:
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    if isinstance(inputs, bytes) or not isinstance(inputs, Iterable):
        raise wrong_type("inputs", inputs, "a path, or several")
    return [path_text(f"inputs[{at}]", path) for at, path in enumerate(inputs)]


class ByName(dict[str, Value]):
    """A dict whose error for an unknown name lists the known ones."""

    def __init__(self, items: Mapping[str, Value] | Iterable[tuple[str, Value]] = (), kind: str = "entry") -> None:
        super().__init__(items)
        self._kind = kind

    def __getitem__(self, name: str) -> Value:
        try:
            return super().__getitem__(name)
        except (KeyError, TypeError) as cause:
            error = UsageKeyError if isinstance(cause, KeyError) else UsageTypeError
            choices = f"choose from {', '.join(self)}" if self else "there are none"
            raise error(f"there is no {self._kind} {name!r} here; {choices}") from None
