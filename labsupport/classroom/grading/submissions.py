"""Find each student's files in a folder or a download. A zip is read in place, not unpacked."""

import functools
import os
import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from labsupport.classroom import ClassroomError
from labsupport.classroom.grading import Ungradable
from labsupport.classroom.grading.notebook import as_text

LARGEST_ZIP_MB = 2000
MOST_FILES_IN_ZIP = 20_000
LARGEST_FILE_MB = 100

_CANVAS = re.compile(
    r"(?P<name>.+?)_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<upload>\d+)_.+|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_")
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|.*\.release\.json")
# What students hand in by mistake. Where no download names a student, other files are nobody's.
_HANDED_IN = re.compile(r".*\.(ipynb(\.\w+)?|pdf|html?|py|docx?|zip|json)", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.name

    def read(self) -> bytes:
        content = bytearray()
        try:
            with self.open() as file:
                while block := file.read(2**20):
                    content += block
                    if len(content) > LARGEST_FILE_MB * 10**6:
                        raise Ungradable(f"is larger than {LARGEST_FILE_MB} MB")
        except (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise Ungradable(f"cannot be read ({reason})") from None
        return bytes(content)


@dataclass(frozen=True)
class Submission:
    """`platform` is "Canvas" or "Moodle", and `number` is the student's there."""

    student: str
    platform: str = ""
    number: str = ""
    is_late: bool = False
    files: tuple[File, ...] = ()


@contextmanager
def open_submissions(
    source: Path, leave_out: Collection[Path] = ()
) -> Iterator[tuple[list[Submission], list[str]]]:
    """The submissions, by name, and the files that belong to no student."""
    if source.is_dir():
        yield _by_student(list(_in_folder(source, {path.resolve() for path in leave_out})), source)
    elif not source.is_file():
        raise ClassroomError(f"There is no {source}. Give a notebook, a folder or a zip.")
    elif source.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(source)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise ClassroomError(f"{source} is not a whole zip. Download it again.") from None
        with archive:
            yield _by_student(_in_zip(archive, source), source)
    else:
        file = _on_disk(source.name, source)
        yield [replace(_named_by_download(file) or Submission(_stem(file)), files=(file,))], []


def _in_folder(root: Path, leave_out: set[Path]) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise error  # a folder that cannot be listed may be a student's

    for folder, subfolders, names in os.walk(root, onerror=refuse):
        subfolders[:] = [
            name
            for name in subfolders
            if not _CLUTTER.fullmatch(name) and Path(folder, name).resolve() not in leave_out
        ]
        for path in (Path(folder, name) for name in names):
            if path.resolve() not in leave_out:
                yield _on_disk(path.relative_to(root).as_posix(), path)


def _on_disk(name: str, path: Path) -> File:
    return File(_tidy(name), lambda: path.open("rb"))


def _in_zip(archive: zipfile.ZipFile, source: Path) -> list[File]:
    entries = archive.infolist()
    size = sum(entry.file_size for entry in entries)
    if size > LARGEST_ZIP_MB * 10**6 or len(entries) > MOST_FILES_IN_ZIP:
        raise ClassroomError(
            f"{source} is too large: {len(entries)} files, {size // 10**6} MB unpacked. The limits "
            f"are {MOST_FILES_IN_ZIP} files and {LARGEST_ZIP_MB} MB. If you trust it, unpack it "
            "and grade the folder."
        )
    files = []
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        if PureWindowsPath(name).anchor or ".." in name.split("/"):
            raise ClassroomError(
                f"{source} holds a path that leads out of the zip, {name!r}, so nothing was "
                "graded. Download it again, or take that file out."
            )
        if not entry.flag_bits & 0x800:
            with suppress(UnicodeError):  # many programs write UTF-8 without saying so
                name = name.encode("cp437").decode("utf-8")
        if not name.endswith("/"):
            files.append(File(_tidy(name), functools.partial(archive.open, entry)))
    return files


def _by_student(files: list[File], source: Path) -> tuple[list[Submission], list[str]]:
    files = [file for file in files if not any(map(_CLUTTER.fullmatch, file.path.parts))]
    groups: defaultdict[Submission, list[File]] = defaultdict(list)
    unnamed, nobodys = [], []
    for file in sorted(files, key=_upload_order):
        if owner := _named_by_download(file):
            groups[owner].append(file)
        elif _HANDED_IN.fullmatch(file.name):
            unnamed.append(file)
        else:
            nobodys.append(str(file.path))
    for file, name in zip(unnamed, _own_names(unnamed), strict=True):
        groups[Submission(name)].append(file)
    if not groups:
        raise ClassroomError(f"{source} holds no notebooks. Give the folder or zip that has them.")
    return _told_apart(groups), nobodys


def _named_by_download(file: File) -> Submission | None:
    for part in file.path.parts:
        if found := _MOODLE.match(part):
            return Submission(found["name"], "Moodle", found["id"])
    if found := _CANVAS.fullmatch(file.name):
        return Submission(found["name"], "Canvas", found["id"])
    return None


def _own_names(files: list[File]) -> list[str]:
    """The files' stems, unless those repeat from folder to folder: then the folders' names."""
    places = Counter(stem for stem, _ in {(_stem(file), file.path.parent) for file in files})
    if max(places.values(), default=1) == 1:
        return [_stem(file) for file in files]
    folders = [file.path.parent.parts for file in files]
    first = len(os.path.commonprefix(folders))
    last = len(os.path.commonprefix([folder[::-1] for folder in folders]))
    return [
        "/".join(folder[first : len(folder) - last] or folder[first:]) or _stem(file)
        for file, folder in zip(files, folders, strict=True)
    ]


def _told_apart(groups: dict[Submission, list[File]]) -> list[Submission]:
    namesakes = Counter(owner.student for owner in groups)
    submissions = [
        replace(
            owner,
            student=f"{owner.student} ({owner.number})"
            if namesakes[owner.student] > 1 and owner.number
            else owner.student,
            is_late=any((found := _CANVAS.fullmatch(f.name)) and found["late"] for f in files),
            files=tuple(files),
        )
        for owner, files in groups.items()
    ]
    return sorted(submissions, key=lambda item: (item.student.casefold(), item.student))


def _upload_order(file: File) -> tuple[int, str, str]:
    """The newest last, as far as names tell: `lab (1)` comes after `lab`."""
    found = _CANVAS.fullmatch(file.name)
    return int(found["upload"] or 0) if found else 0, _stem(file), str(file.path)


def _stem(file: File) -> str:
    return re.sub(r"(?i)\.ipynb$", "", file.path.stem)


def _tidy(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", as_text(name)))
