"""Lesson 02: walk along a constraint, and watch the two gradients."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from labsupport import plots
from labsupport.explorers.explorer import Control, Explorer
from labsupport.plots.lagrange import Field, gradients, landscape, slope


def walk_the_line(f: Field, g: Field) -> Explorer:
    """For a constraint g = 0 that is a line across the square from 0 to 5."""
    normal, offset = slope(g, np.zeros(2)), g(np.zeros(2))
    control = Control("Position x₁", np.arange(15, 36) / 10, start=1.7, text="{:.1f}")

    def place(x1: float) -> np.ndarray:
        return np.array([x1, -(offset + normal[0] * x1) / normal[1]])

    return _walk(f, g, place, control, view=(0.5, 4.5), scale=0.5)


def walk_the_circle(f: Field, g: Field) -> Explorer:
    """For a constraint g = 0 that is the unit circle."""
    control = Control("Angle", range(0, 361, 5), start=110, text="{}°")

    def place(degrees: float) -> np.ndarray:
        return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])

    return _walk(f, g, place, control, view=(-2.1, 2.1), scale=0.2)


def _walk(
    f: Field,
    g: Field,
    place: Callable[[float], np.ndarray],
    control: Control,
    view: tuple[float, float],
    scale: float,
) -> Explorer:
    def backdrop(plane: Axes, profile: Axes) -> None:
        landscape(plane, f, g, view, levels=6)
        path = np.linspace(control.options[0], control.options[-1], 200)
        profile.plot(path, [f(place(position)) for position in path], color=plots.GREEN, lw=2.2)
        profile.set(xlabel=control.label, ylabel="$f$ on the constraint")

    def draw(plane: Axes, profile: Axes, position: float) -> str:
        point = place(position)
        gradients(plane, f, g, point, scale=scale)
        profile.scatter(position, f(point), color=plots.INK, zorder=3)
        grad_f, grad_g = slope(f, point), slope(g, point)
        lam = grad_f @ grad_g / (grad_g @ grad_g)
        height = f"f = {round(float(f(point)), 2) + 0.0:.2f}."
        if np.allclose(grad_f, lam * grad_g, atol=1e-6):
            return f"{height} The gradients are parallel: ∇f = λ∇g, with λ = {lam:.2f}."
        return f"{height} Part of ∇f points along the constraint, so a step that way raises f."

    alt = "A point on a constraint with the gradients of f and g, beside a graph of f along it."
    return Explorer(alt, backdrop, draw, {"position": control}, columns=2)
