"""Call the learner's kernel or solver, and put into words whatever goes wrong."""

import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from labsupport.checks.calling import OutOfTime, call

SECONDS_PER_CALL = 5.0
TOLERANCE = 1e-3

Kernel = Callable[[np.ndarray, np.ndarray], Any]
Solver = Callable[[np.ndarray, np.ndarray, float, float], Any]


class OwnCodeError(ValueError):
    """The learner's function gave nothing that can be drawn."""


def own_gram(kernel: Kernel, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
    result = _call("kernel", kernel, {"X": X, "Z": Z})
    what = f"kernel's result for {len(X)} rows of X and {len(Z)} of Z"
    return _numbers(result, (len(X), len(Z)), what)


def own_solution(
    solver: Solver, K: np.ndarray, y: np.ndarray, C: float
) -> tuple[np.ndarray, float]:
    result = _call("solver", solver, {"K": K, "y": y, "C": C, "tol": TOLERANCE})
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise OwnCodeError(
            f"Your solver returned one {type(result).__name__}. It should return the pair alpha, b."
        )
    alpha = _numbers(result[0], y.shape, "solver's alpha")
    return alpha, float(_numbers(result[1], (), "solver's b"))


def _call(role: str, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    record = call(function, arguments, SECONDS_PER_CALL)
    if isinstance(record.error, OutOfTime):
        raise OwnCodeError(
            f"Your {role} was stopped after {SECONDS_PER_CALL:g} seconds. "
            "Look for a loop that never ends, or try fewer points."
        )
    if isinstance(record.error, NotImplementedError):
        raise OwnCodeError(f"Your {role} is not written yet. Finish it, and run this cell again.")
    if record.error is not None:
        said = f": {str(record.error)[:200]}" if str(record.error) else ""
        where = _own_line(function, record.error)
        raise OwnCodeError(f"Your {role} raised {type(record.error).__name__}{where}{said}")
    if record.result is None:
        raise OwnCodeError(f"Your {role} returned nothing. Is its return statement missing?")
    return record.result


def _own_line(function: Callable[..., Any], error: BaseException) -> str:
    code = getattr(getattr(function, "func", function), "__code__", None)  # `func`: a partial
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if code and frame.filename == code.co_filename]
    return f" at the line “{lines[-1]}”" if lines and lines[-1] else ""


def _numbers(result: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    try:
        numbers = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        raise OwnCodeError(f"Your {what} is not made of numbers.") from None
    if shape == () and numbers.size == 1:
        numbers = numbers.reshape(())
    if numbers.shape != shape:
        wanted = f"have shape {shape}" if shape else "be one number"
        raise OwnCodeError(f"Your {what} has shape {numbers.shape}. It should {wanted}.")
    if not np.isfinite(numbers).all():
        raise OwnCodeError(f"Your {what} holds NaN or infinity. Look for a division by zero.")
    return numbers
