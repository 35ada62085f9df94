"""The one look that all figures share. The colours are Okabe and Ito's colour-blind-safe set."""

from matplotlib.axes import Axes

BLUE = "#0072B2"
ORANGE = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
YELLOW = "#E69F00"
SKY = "#56B4E9"
GREY = "#8A8A8A"
INK = "#222222"

CLASS_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY)
CLASS_MARKERS = ("o", "^", "s", "D", "v", "P", "X")


def dress(ax: Axes) -> None:
    """Style one Axes. Nothing global is changed, so a learner's own plots stay as they set them."""
    ax.set_prop_cycle(color=CLASS_COLOURS)
    ax.tick_params(labelsize=9, color=GREY)
    ax.title.set_fontsize(11)
    if ax.name == "rectilinear":
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
