"""What an instructor chose for one assignment, and the record of it that `release` leaves."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from labsupport.classroom import ClassroomError
from labsupport.course import lesson_files, notebooks_folder, pick_lesson

FORMAT_VERSION = 1
RECORD_SUFFIX = ".release.json"


@dataclass(frozen=True)
class Choices:
    """`notebook` holds the solutions. With no `exercises` named, all of them count."""

    notebook: Path
    checks: Path | None = None
    exercises: tuple[str, ...] = ()
    points: dict[str, float] = field(default_factory=dict)

    @property
    def is_shipped_lesson(self) -> bool:
        return self.notebook in _shipped_lessons()


def choose(
    lesson: str, checks: Path | None, exercises: list[str], points: dict[str, float]
) -> Choices:
    """What `lesson` stands for, with these flags on top of any that a release recorded."""
    base = _look_up(lesson)
    return replace(
        base,
        checks=checks or base.checks,
        exercises=tuple(exercises) or base.exercises,
        points={
            name: worth
            for name, worth in base.points.items()
            if not exercises or name in exercises or name not in base.exercises
        }
        | points,
    )


def record_of(choices: Choices, folder: Path) -> str:
    """The record, for `folder`. It names the private files and holds nothing of them."""
    record = {
        "version": FORMAT_VERSION,
        "lesson": choices.notebook.stem
        if choices.is_shipped_lesson
        else _seen_from(folder, choices.notebook),
        "checks": choices.checks and _seen_from(folder, choices.checks),
        "exercises": choices.exercises,
        "points": choices.points,
    }
    return json.dumps(record, indent=2) + "\n"


def _look_up(lesson: str) -> Choices:
    path = Path(lesson).expanduser()
    if path.is_file():
        record = path if path.suffix == ".json" else path.with_suffix(RECORD_SUFFIX)
        return _read_record(record) if record.is_file() else Choices(path)
    records = sorted(path.glob(f"*{RECORD_SUFFIX}"))
    if len(records) > 1:
        names = ", ".join(map(str, records))
        raise ClassroomError(f"{path} holds several releases. Name one of them: {names}")
    if records:
        return _read_record(records[0])
    try:
        return Choices(pick_lesson(lesson, _shipped_lessons()))
    except LookupError as unknown:
        raise ClassroomError(
            f"{unknown} Or give the path of your own solution notebook, or of a release."
        ) from None


def _read_record(path: Path) -> Choices:
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > FORMAT_VERSION:
            raise ClassroomError(f"{path} was made by a newer labsupport. Update the course.")
        lesson, checks = record["lesson"], record["checks"]
        choices = Choices(
            path.parent / lesson
            if Path(lesson).suffix
            else pick_lesson(lesson, _shipped_lessons()),
            path.parent / checks if checks else None,
            tuple(record["exercises"]),
            {name: float(worth) for name, worth in record["points"].items()},
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ClassroomError(f"{path} is not the record of a release. Release again.") from None
    for file in filter(None, (choices.notebook, choices.checks)):
        if not file.is_file():
            raise ClassroomError(
                f"The release was made from {file}, which is gone. Put it back, or mend {path}."
            )
    return choices


def _shipped_lessons() -> list[Path]:
    return lesson_files(notebooks_folder() / "solutions")


def _seen_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return file.resolve().as_posix()
