"""The output folder: the class's secret seed, the marks made so far, and the reports.

A digest of each report is noted as it is written. A file with any other digest is the
instructor's, and is moved aside before its name is used.
"""

import dataclasses
import hashlib
import itertools
import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from labsupport.classroom import ClassroomError
from labsupport.classroom.grading.marking import Marked, Verdict

FORMAT_VERSION = 1


class OutFolder:
    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self.path, self._say = path, say
        self._state = path / ".labsupport"
        (self._state / "marked").mkdir(parents=True, exist_ok=True)
        self.seed = self._read_seed()
        self._ledger = self._state / "reports.txt"
        self._ledger.touch()
        self._ours = set(self._ledger.read_text(encoding="utf-8", errors="replace").split())

    def recall(self, key: str) -> Marked | None:
        try:
            fields = json.loads((self._state / "marked" / f"{key}.json").read_bytes())
            verdicts = {name: Verdict(**item) for name, item in fields.pop("verdicts").items()}
            return Marked(verdicts=verdicts, **fields)
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def remember(self, key: str, marked: Marked) -> None:
        content = json.dumps(dataclasses.asdict(marked)).encode()
        self.replace(self._state / "marked" / f"{key}.json", content)

    def write(self, name: str, content: bytes) -> Path:
        path = self.path / name
        if path.is_file() and (present := path.read_bytes()) == content:
            return path
        if os.path.lexists(path) and not (path.is_file() and _digest(present) in self._ours):
            names = (path.with_stem(f"{path.stem}.yours-{n}") for n in itertools.count(1))
            aside = path.rename(next(name for name in names if not os.path.lexists(name)))
            self._say(f"{path} was not as grading left it, so it is kept as {aside.name}.")
        self._ours.add(_digest(content))
        with self._ledger.open("a", encoding="utf-8") as ledger:
            ledger.write(f"\n{_digest(content)}")
        path.parent.mkdir(exist_ok=True)
        self.replace(path, content)
        return path

    def replace(self, path: Path, content: bytes) -> None:
        """All at once, so that an interruption leaves no half of a file."""
        unfinished = self._state / f"{secrets.token_hex(8)}.tmp"
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)

    def _read_seed(self) -> int:
        path = self._state / "class.json"
        if not path.exists():
            self.replace(path, json.dumps({"version": FORMAT_VERSION, "seed": new_seed()}).encode())
        try:
            settings = json.loads(path.read_bytes())
            if settings["version"] == FORMAT_VERSION:
                return int(settings["seed"])
        except (ValueError, KeyError, TypeError):
            pass
        raise ClassroomError(
            f"{path} is damaged, or from a newer labsupport. Give another folder with --out."
        )


def new_seed() -> int:
    return 1 + secrets.randbits(48)  # `check` uses 0


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
