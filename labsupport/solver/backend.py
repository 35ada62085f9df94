"""Choose between the compiled inner loops and their NumPy twins."""

import os
from importlib import import_module
from types import ModuleType

from labsupport.solver import loops


def choose_loops(use_numba: bool | None = None) -> ModuleType:
    if use_numba is None:
        use_numba = os.environ.get("LABSUPPORT_NUMBA") != "0"
    if use_numba:
        try:
            return import_module("labsupport.solver.compiled")
        except ImportError:
            pass
    return loops


def warm_up() -> bool:
    """Load the compiled loops now, so that no later fit waits. Returns whether they are in use."""
    return choose_loops() is not loops
