"""What `solver.py` measures on a whole process: memory, first use and the wait after Ctrl-C."""

import _thread
import os
import subprocess
import sys
import tempfile
import threading
import time

import numpy as np
import psutil

from labsupport import SVM
from tests.benchmarks.solver_rows import noisy

LARGE_FIT = """
import time
from labsupport import SVM
from tests.benchmarks.solver_rows import noisy
X, y = noisy(50_000)
start = time.perf_counter()
model = SVM().fit(X, y)
print(f"  fit {time.perf_counter() - start:.1f} s, converged: {model.converged_}")
"""

FIRST_USE = """
import time
from sklearn.datasets import make_moons
from labsupport import SVM
from labsupport.solver import warm_up
X, y = make_moons(200, noise=0.3, random_state=0)
start = time.perf_counter()
SVM().fit(X, y)
fitted = time.perf_counter()
warm_up()
print(f"first fit {fitted - start:.3f} s, then warm_up() {time.perf_counter() - fitted:.2f} s")
"""


def default_environment(**variables):
    return {k: v for k, v in os.environ.items() if k != "LABSUPPORT_NUMBA"} | variables


def memory():
    print("memory (n = 50,000, RBF; target: under 600 MB)", flush=True)
    fit, peak = psutil.Popen([sys.executable, "-c", LARGE_FIT], env=default_environment()), 0
    while fit.poll() is None:
        peak = max(peak, fit.memory_info().rss)
        time.sleep(0.005)
    if fit.returncode:
        raise SystemExit("The large fit failed.")
    print(f"  peak resident memory of the whole process {peak / 1e6:.0f} MB")


def first_use():
    print("first-use (200 points, after the imports)")
    with tempfile.TemporaryDirectory() as cache:
        for title in ("empty Numba cache", "filled Numba cache"):
            print(f"  {title}: ", end="", flush=True)
            environment = default_environment(NUMBA_CACHE_DIR=cache)
            subprocess.run([sys.executable, "-c", FIRST_USE], env=environment, check=True)


def interrupt():
    print("interrupt (n = 50,000, RBF, C = 1000; target: under 1 s)")
    X, y = noisy(50_000)
    waits = []
    for delay in np.linspace(0.3, 3, 4):
        # Timed from when Ctrl-C was due, in case the fit keeps the timer's thread from running.
        due = time.perf_counter() + delay
        timer = threading.Timer(delay, _thread.interrupt_main)
        try:
            timer.start()
            SVM(C=1000).fit(X, y)
            timer.cancel()
        except KeyboardInterrupt:
            waits.append(time.perf_counter() - due)
    print(f"  longest of {len(waits)} waits {max(waits):.3f} s")


REPORTS = {"memory": memory, "first-use": first_use, "interrupt": interrupt}
