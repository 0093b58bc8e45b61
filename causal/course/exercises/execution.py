"""Call a student's function, and convert its errors to feedback for a beginner."""

import dis
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from types import CodeType
from typing import Any

import numpy as np

from causal.course.console import CourseError
from causal.language import translate
from causal.learners.sklearn_compat import get_parameters

FORBIDDEN_MODULES: ContextVar[tuple[str, ...]] = ContextVar("forbidden", default=())  # modules, in the present exercise


class IncorrectAnswerError(CourseError):
    """Raised by a check, with its feedback."""


class NotAttemptedError(Exception):
    """The exercise has not been attempted."""


CARET_ERROR = IncorrectAnswerError(t"In Python a power is written x**2. The sign ^ means something else.")
EXPLANATIONS = {
    NameError: t"A name is misspelt, or its cell has not run.",
    IndexError: t"A position lies outside its array.",
    KeyError: t"No column or key has that name.",
    ZeroDivisionError: t"It divided by zero.",
    AttributeError: t"That object has no such method.",
    TypeError: t"Check the type and number of the arguments.",
    ValueError: t"Check the shapes and values in that line.",
}


def is_blank(value: Any) -> bool:
    if isinstance(value, tuple | list | dict) and value:
        return any(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value is ...


def iterate_instructions(code: Any) -> Iterator[dis.Instruction]:
    """Yield the bytecode of `code`, and of the functions nested in it."""
    if isinstance(code, CodeType):
        yield from dis.get_instructions(code)
        for constant in code.co_consts:
            yield from iterate_instructions(constant)


def uses_caret(answer: Any) -> bool:
    steps = iterate_instructions(getattr(answer, "__code__", None))
    return any(step.opname == "BINARY_OP" and step.argrepr in ("^", "^=") for step in steps)


def has_empty_body(answer: Any) -> bool:
    """Return whether the body of `answer` is only `...`, `pass` or a docstring.

    Opcodes differ between Python versions, so they are compared with those of an empty function compiled here.
    """
    idle = {"NOP", *(step.opname for step in dis.get_instructions(lambda: None))}
    return all(step.opname in idle for step in iterate_instructions(getattr(answer, "__code__", None)))


def summarise_value(value: Any) -> str:
    if getattr(value, "ndim", 0):
        return f"{type(value).__name__} {value.shape}"
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 30 else type(value).__name__ + (f" ({len(value)})" if hasattr(value, "__len__") else "")


def describe_failure(answer: Any, arguments: tuple[Any, ...], error: Exception) -> IncorrectAnswerError:
    """Return feedback that names the student's failing line and its inputs."""
    code = getattr(answer, "__code__", None)
    names = list(get_parameters(answer)) if code else []
    labels = [f"{name} = " for name in names] if len(names) >= len(arguments) else [""] * len(arguments)
    inputs = ", ".join(label + summarise_value(value) for label, value in zip(labels, arguments))
    student_frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if code and frame.filename == code.co_filename
    ]
    location = ""
    if student_frames:
        location = translate(t"\n  In line {student_frames[-1].lineno}: {student_frames[-1].line}")
    explanation = next((translate(text) for kind, text in EXPLANATIONS.items() if isinstance(error, kind)), "")
    if uses_caret(answer) and isinstance(error, TypeError):
        explanation = str(CARET_ERROR)
    text = f"{type(error).__name__}: {error}"
    return IncorrectAnswerError(
        t"Your function raised an error. {explanation}{location}\n  With the inputs: {inputs}\n  Python says: {text}"
    )


@contextmanager
def record_calls(modules: tuple[str, ...]) -> Iterator[list[str]]:
    """Record the functions of `modules` that are called in the block, under any imported name."""
    called: list[str] = []

    def record_call(frame: Any, event: str, _: Any) -> None:
        if event == "call" and frame.f_globals.get("__name__", "").startswith(modules):
            called.append(frame.f_code.co_qualname)

    previous_profiler = sys.getprofile()
    sys.setprofile(record_call if modules else previous_profiler)
    try:
        yield called
    finally:
        sys.setprofile(previous_profiler)


def call_answer(answer: Any, *arguments: Any) -> Any:
    """Call a student's function on copies of `arguments`. Its exceptions become IncorrectAnswerError."""
    if not callable(answer):
        raise IncorrectAnswerError(t"Pass the function itself, without calling it: the check runs it on fresh data.")
    copies = deepcopy(arguments)
    try:
        with record_calls(FORBIDDEN_MODULES.get()) as called:
            value = answer(*copies)
    except Exception as error:
        if isinstance(error, NotImplementedError) or "ellipsis" in str(error).lower():
            raise NotAttemptedError from error
        raise describe_failure(answer, arguments, error) from error
    if library_calls := [name for name in called if not name.startswith("<")]:
        raise IncorrectAnswerError(
            t"Your answer calls {library_calls[0]}, which does the work for you. Here, write those steps yourself."
        )
    if value is None and not has_empty_body(answer):
        raise IncorrectAnswerError(
            t"Your function returns nothing. End it with `return`: printing a value does not hand it back."
        )
    if is_blank(value):
        raise NotAttemptedError
    return value
