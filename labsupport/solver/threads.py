"""Keep the linear algebra library to one thread while the solver runs.

The solver makes many short calls. On a busy machine, such as a classroom's server, threads would
spend most of each call waiting for one another.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is process-wide, so the first caller sets it and the last one lifts it."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # SciPy brings its own copy, which is found only once loaded
    return ThreadpoolController().select(user_api="blas")
