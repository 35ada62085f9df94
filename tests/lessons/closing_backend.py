"""A matplotlib backend whose `plt.show()` closes the figures, as a notebook's does."""

import matplotlib.pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas  # noqa: F401


def show(*args, **kwargs):
    plt.close("all")
