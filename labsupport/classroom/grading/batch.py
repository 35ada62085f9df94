"""Grade a class: mark each submission that has not been marked yet, and write the reports."""

import hashlib
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

import labsupport
from labsupport.classroom import ClassroomError
from labsupport.classroom.assignment import Assignment, load_assignment
from labsupport.classroom.choices import Choices
from labsupport.classroom.grading import Ungradable, written_marks
from labsupport.classroom.grading.gradebook import Gradebook
from labsupport.classroom.grading.grades import Grade, grade_of, grades_csv
from labsupport.classroom.grading.marking import Limits, Marked, Marker
from labsupport.classroom.grading.out_folder import OutFolder
from labsupport.classroom.grading.pages import pages
from labsupport.classroom.grading.submissions import Submission, open_submissions

_SECONDS_BETWEEN_SAVES = 2


def grade(
    source: Path,
    choices: Choices,
    out: Path,
    *,
    gradebook: Gradebook | None = None,
    limits: Limits | None = None,
    jobs: int | None = None,
    say: Callable[[str], None] = tqdm.write,
) -> None:
    assignment = load_assignment(choices)
    _keep_originals_apart(source, out, gradebook)
    inputs = [choices.checks, gradebook.path if gradebook else None]
    with open_submissions(source, [out, *filter(None, inputs)]) as (submissions, nobodys):
        if gradebook:
            gradebook.require_a_match(submissions)
        folder = OutFolder(out, say)
        sheet = out / written_marks.FILE_NAME
        marks = written_marks.read_marks(sheet, assignment, [s.student for s in submissions])
        marker = Marker(assignment, folder.seed, limits)
        done: dict[str, Grade] = {}

        def save() -> list[Grade]:
            grades = [done[item.student] for item in submissions if item.student in done]
            if grades:
                folder.write("grades.csv", grades_csv(grades, assignment))
            return grades

        saved = time.monotonic()
        try:
            with _stoppable(), closing(_mark_all(submissions, marker, folder, jobs)) as results:
                marker.try_solutions()
                for submission, marked in results:
                    done[submission.student] = grade_of(submission, marked, assignment, marks)
                    if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                        save()
                        saved = time.monotonic()
        except KeyboardInterrupt:
            say(
                f"Stopped after {len(save())} of {len(submissions)} submissions. Their marks are "
                "kept: run the same command to go on."
            )
            raise
    grades = save()
    for name, content in pages(assignment, marker.lesson, grades):
        folder.write(name, content)
    if content_of_sheet := written_marks.with_new_rows(sheet, assignment, grades):
        folder.replace(sheet, content_of_sheet)
    for line in _report(assignment, grades, nobodys, out):
        say(line)
    if gradebook:
        filled = gradebook.filled(grades, assignment.out_of, say)
        say(f"To upload: {folder.write(f'{gradebook.path.stem}_filled.csv', filled)}")


def _keep_originals_apart(source: Path, out: Path, gradebook: Gradebook | None) -> None:
    if source.resolve() in (out.resolve(), (out / "feedback").resolve()):
        raise ClassroomError("The reports would mix with the submissions. Give another --out.")
    if gradebook and gradebook.path.resolve() == (out / "grades.csv").resolve():
        raise ClassroomError(f"Grading writes {gradebook.path} itself. Rename your gradebook.")


def _mark_all(
    submissions: list[Submission], marker: Marker, folder: OutFolder, jobs: int | None
) -> Generator[tuple[Submission, Marked], None, None]:
    conditions = _conditions(marker)

    def mark(submission: Submission) -> Marked:
        if marked := folder.recall(key := _key(submission, conditions, folder.seed)):
            return marked
        try:
            marked = marker.mark(submission)
        except (ClassroomError, OSError):
            raise  # the machine's fault, which would strike every submission
        except Exception as error:
            return Marked(cause=f"the grader met {type(error).__name__}: {str(error)[:200]!a}")
        folder.remember(key, marked)
        return marked

    # The threads only wait: the work is done in each one's worker process.
    pool = ThreadPoolExecutor(jobs or cpu_count())
    try:
        waiting = {pool.submit(mark, submission): submission for submission in submissions}
        with tqdm(total=len(submissions), desc="Grading", unit=" notebooks") as bar:
            while waiting:
                # Without a timeout, Windows would not notice Ctrl+C.
                for future in wait(waiting, timeout=1, return_when=FIRST_COMPLETED).done:
                    bar.update()
                    yield waiting.pop(future), future.result()
    finally:
        marker.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _conditions(marker: Marker) -> bytes:
    """A digest of what a verdict depends on, besides the submission. The points are not of it."""
    assignment, package = marker.assignment, Path(labsupport.__file__).parent
    sources = [cell.source for cell in assignment.solution.cells]
    digest = hashlib.sha256(ascii((sources, list(assignment.points), marker.limits)).encode())
    for file in filter(None, [assignment.choices.checks, *sorted(package.rglob("*.py"))]):
        digest.update(file.read_bytes())
    return digest.digest()


def _key(submission: Submission, conditions: bytes, seed: int) -> str:
    digest = hashlib.sha256(conditions + str(seed).encode())
    for file in submission.files:
        digest.update(file.name.encode())
        with suppress(Ungradable):
            digest.update(hashlib.sha256(file.read()).digest())
    return digest.hexdigest()[:32]


@contextmanager
def _stoppable() -> Iterator[None]:
    """Take a request to terminate as Ctrl+C, so that the workers are ended and marks saved."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _report(
    assignment: Assignment, grades: list[Grade], nobodys: list[str], out: Path
) -> Iterator[str]:
    ungradable = [grade for grade in grades if grade.marked.cause]
    yield (
        f"Graded {len(grades) - len(ungradable)} of {len(grades)} submissions, out of "
        f"{assignment.worth}. See {out / 'summary.html'} and {out / 'grades.csv'}."
    )
    for grade in ungradable:
        yield f"Could not grade {grade.student}: {grade.marked.cause}."
    if nobodys:
        yield f"Passed over {len(nobodys)} file(s) that name no student: {', '.join(nobodys[:5])}"
    if count := sum(grade.was_released_otherwise for grade in grades):
        yield (
            f"Warning: {count} notebook(s) were released with other exercises or points than these "
            "marks use. Give --lesson the folder that `release` wrote, or repeat its flags."
        )
    if count := sum(len(grade.awaited) for grade in grades):
        yield (
            f"{count} written answer(s) await your mark, and those students' gradebook cells with "
            f"them. Read {out / 'written.html'}, fill in {out / written_marks.FILE_NAME}, and run "
            "the same command again."
        )
    elif assignment.written_points and not any(assignment.written_points.values()):
        yield f"The written answers carry no points. They are in {out / 'written.html'}."
