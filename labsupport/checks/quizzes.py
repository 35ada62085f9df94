"""Show a concept question, and explain whichever option is chosen."""

from functools import partial
from string import ascii_lowercase
from typing import Any

from labsupport.checks import store
from labsupport.checks.cards import Note, card
from labsupport.checks.exercise import Option, Question
from labsupport.errors import ArgumentError
from labsupport.stills import WIDGET_VIEW, Bundle, with_still


def by_letter(question: Question) -> dict[str, Option]:
    return dict(zip(ascii_lowercase, question.options, strict=False))


def right_letter(question: Question) -> str:
    return next(letter for letter, option in by_letter(question).items() if option.right)


def as_lines(question: Question) -> list[str]:
    return [question.text, *(f"({c}) {option.text}" for c, option in by_letter(question).items())]


def respond(question: Question, choice: str) -> Note:
    """Explain the option with this letter, and record a right one."""
    options, letter = by_letter(question), str(choice).strip().lower()
    if letter not in options:
        raise ArgumentError(
            f"Choose one of the letters {', '.join(options)}, as in quiz({question.name!r}, 'a')."
        )
    if not options[letter].right:
        return Note(f"✗ Not ({letter}).", options[letter].explanation, "bad")
    store.record("quiz", question.name)
    return Note(f"✓ Yes, ({letter}).", options[letter].explanation, "good")


class Quiz:
    """Buttons where a kernel runs, and the question alone where none does."""

    def __init__(self, question: Question) -> None:
        self._question, self._text = question, "\n".join(as_lines(question))

    def __repr__(self) -> str:
        return self._text

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        # Written out, since ipywidgets 7 has no method that gives it.
        view = {"version_major": 2, "version_minor": 0, "model_id": self._widget().model_id}
        still = card("calm", "Quiz.", f"{self._text}\nRun this cell to answer.")
        return with_still(
            ({WIDGET_VIEW: view}, {}), ({"text/plain": self._text, "text/html": still}, {})
        )

    def _widget(self) -> Any:
        import ipywidgets

        reply = ipywidgets.HTML()

        def explain(letter: str, _: Any) -> None:
            reply.value = respond(self._question, letter)._repr_html_()

        buttons = []
        for letter in by_letter(self._question):
            buttons.append(ipywidgets.Button(description=f"({letter})", layout={"width": "4em"}))
            buttons[-1].on_click(partial(explain, letter))
        question = ipywidgets.HTML(card("calm", "Quiz.", self._text))
        return ipywidgets.VBox([question, ipywidgets.HBox(buttons), reply])
