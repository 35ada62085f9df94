"""Mark a pencil-and-paper problem: compare numbers with the answer and the known mistakes."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any, Literal, NamedTuple

import numpy as np

from labsupport.checks.cards import Note, Tone

Value = Fraction | int | Sequence[Fraction | int] | frozenset[int]
"""One number, a list of numbers, or a set of examples by their numbers."""

Status = Literal["right", "wrong", "not_attempted"]

_SIGNS: dict[Status, str] = {"right": "✓", "wrong": "✗", "not_attempted": "·"}
_LONGEST_NUMBER = 40


class KnownMistake(NamedTuple):
    """A known mistake, and the value to which it leads."""

    name: str
    value: Value
    advice: str


class Mark(NamedTuple):
    status: Status
    comment: str
    mistake: str | None = None


class _Unreadable(ValueError):
    """The text tells the learner what to write instead."""


class _Reading(NamedTuple):
    """A number as it was written: `tolerance` is what rounding may have cost it."""

    value: Fraction
    tolerance: Fraction

    def matches(self, exact: Fraction | int) -> bool:
        return abs(self.value - exact) <= self.tolerance

    def is_near(self, exact: Fraction | int) -> bool:
        """Whether it is `exact` rounded to one decimal, or cut off after two."""
        rough = (round(Fraction(exact), 1), Fraction(math.trunc(100 * exact), 100))
        return self.matches(exact) or (self.tolerance > 0 and self.value in rough)


@dataclass(frozen=True)
class Part:
    """One keyword of `check`. `asks` is Markdown; `nudge` is for a mistake that has no name."""

    name: str
    asks: str
    answer: Value
    nudge: str
    mistakes: Sequence[KnownMistake] = ()
    asks_on_paper: str = ""  # where `asks` speaks of Python

    @property
    def blank(self) -> str:
        if isinstance(self.answer, frozenset):
            return "[...]"
        if isinstance(self.answer, Sequence):
            return f"[{', '.join(['...'] * len(self.answer))}]"
        return "..."

    def fault_in(self, given: Any) -> str | None:
        """Why this cannot be read as an answer, whether right or wrong."""
        try:
            self._read(given)
        except _Unreadable as error:
            return str(error)
        return None

    def mark(self, given: Any) -> Mark:
        if fault := self.fault_in(given):
            return Mark("wrong", fault)
        if (readings := self._read(given)) is None:
            return Mark("not_attempted", "Not attempted yet.")
        if _matches(readings, self.answer):
            if None in readings:
                return Mark("not_attempted", "Right so far. Fill in the rest.")
            return Mark("right", "Right.")
        for mistake in self.mistakes:
            if _matches(readings, mistake.value):
                return Mark("wrong", mistake.advice, mistake.name)
        if isinstance(self.answer, frozenset):
            return Mark("wrong", self.nudge)
        return self._mark_entries(readings, _entries(self.answer))

    def _mark_entries(self, readings: list[_Reading | None], answer: list[Any]) -> Mark:
        filled = [(k, r) for k, r in enumerate(readings) if r is not None]
        if all(reading.is_near(answer[k]) for k, reading in filled):
            advice = "Nearly. Give the fraction, or keep more decimals."
            return Mark("wrong", advice, "rounded too far")
        right = [str(k + 1) for k, reading in filled if reading.matches(answer[k])]
        start = f"Right only in place {' and '.join(right)}. " if right else ""
        return Mark("wrong", start + self.nudge)

    def _read(self, given: Any) -> list[_Reading | None] | None:
        """One reading for each entry, or None if nothing is filled in."""
        entries = _entries(given)
        if entries and all(map(_is_blank, entries)):
            return None
        readings = [None if _is_blank(entry) else _read_number(entry) for entry in entries]
        if isinstance(self.answer, frozenset):
            if any(r is None or r.value.denominator != 1 or r.value < 1 for r in readings):
                raise _Unreadable("List the examples by their numbers, from 1, as in `[1, 3]`.")
        elif len(readings) != (wanted := len(_entries(self.answer))):
            numbers = "one number" if wanted == 1 else f"a list of {wanted} numbers"
            comma = " Write decimals with a point." if len(readings) > wanted else ""
            raise _Unreadable(f"Give {numbers}, as in `{self.name} = {self.blank}`.{comma}")
        elif isinstance(given, set | frozenset) and wanted > 1:
            raise _Unreadable("The order matters here. Use square brackets.")
        return readings


def in_text(value: Any) -> str:
    """As a student would type it."""
    if isinstance(value, frozenset | list | tuple):
        entries = sorted(value) if isinstance(value, frozenset) else value
        return f"[{', '.join(map(in_text, entries))}]"
    return "..." if value is ... else str(value)


def _matches(readings: list[_Reading | None], value: Value) -> bool:
    if isinstance(value, frozenset):
        return {reading.value for reading in readings if reading} == value
    pairs = zip(readings, _entries(value), strict=True)
    return all(reading is None or reading.matches(exact) for reading, exact in pairs)


def _entries(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return value.ravel().tolist()
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _is_blank(entry: Any) -> bool:
    return entry is None or entry is ...


def _read_number(entry: Any) -> _Reading:
    if isinstance(entry, Rational) and not isinstance(entry, bool):
        return _Reading(Fraction(int(entry.numerator), int(entry.denominator)), Fraction(0))
    # A minus sign copied from a formula is not the keyboard's.
    text = re.sub(r"\s*(/|^[-+])\s*", r"\1", str(entry).replace("−", "-").strip())
    try:
        if len(text) > _LONGEST_NUMBER or not math.isfinite(float(text.partition("/")[0])):
            raise ValueError
        value = Fraction(text)
    except (ValueError, ZeroDivisionError):
        shown = text[:_LONGEST_NUMBER].replace("`", "'")
        raise _Unreadable(
            f"`{shown}` is not a number. Write numbers like `2`, `-0.75` or `3/4`, and several "
            "of them as a list, in square brackets."
        ) from None
    if "/" in text or text.lstrip("+-").isdigit():
        return _Reading(value, Fraction(0))
    two_decimals = (100 * value).denominator == 1
    return _Reading(value, Fraction(1, 200 if two_decimals else 1000))


@dataclass(frozen=True, repr=False)
class Marks:
    """What `problem.check` returns. It is true when every part is right."""

    parts: dict[str, Mark]

    def __bool__(self) -> bool:
        return all(mark.status == "right" for mark in self.parts.values())

    def _note(self) -> Note:
        statuses = [mark.status for mark in self.parts.values()]
        if self:
            return Note("✓ Every part is right.", "For a new problem, leave out the seed.", "good")
        if len(set(self.parts.values())) == 1 and statuses[0] == "not_attempted":
            return Note("Not attempted yet.", "Put your answers in place of the dots.")
        lines = "".join(
            f"\n{_SIGNS[mark.status]} `{name}`: {mark.comment}" for name, mark in self.parts.items()
        )
        tone: Tone = "bad" if "wrong" in statuses else "calm"
        return Note(f"Parts right: {statuses.count('right')} of {len(statuses)}.", lines, tone)

    def __repr__(self) -> str:
        return repr(self._note())

    def _repr_html_(self) -> str:
        return self._note()._repr_html_()
