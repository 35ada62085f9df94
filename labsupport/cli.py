"""The `labsupport` command: argument parsing only."""

import argparse
import sys
from pathlib import Path

from labsupport.classroom import ClassroomError
from labsupport.course import lesson_files, notebooks_folder, pick_lesson


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    jupyter_flags: list[str] = []
    if arguments[:1] == ["start"]:
        arguments, jupyter_flags = _split_off_jupyter_flags(arguments)
    options = _parser().parse_args(arguments, argparse.Namespace(jupyter_flags=jupyter_flags))
    try:
        options.run(options)
    except (ClassroomError, LookupError) as problem:
        print(f"labsupport: {problem}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="labsupport", description="A Jupyter course on support vector machines."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser(
        "start",
        help="copy the lessons to a work folder and open JupyterLab",
        epilog="Other flags, written after DIR, go to JupyterLab: labsupport start --port 9000",
    )
    start.add_argument("folder", nargs="?", type=Path, default=Path("work"), metavar="DIR")
    start.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    start.set_defaults(run=_start)

    build = commands.add_parser("build", help="make both editions from notebooks/source")
    build.add_argument("lessons", nargs="*", metavar="LESSON", help="default: all of them")
    build.add_argument("--check", action="store_true", help="only compare them with the source")
    build.set_defaults(run=_build)
    return parser


def _split_off_jupyter_flags(arguments: list[str]) -> tuple[list[str], list[str]]:
    """argparse would take the 9000 of `--port 9000` for the folder."""
    ours: list[str] = []
    theirs: list[str] = []
    for argument in arguments:
        is_ours = argument in ("--no-launch", "-h", "--help") or not (
            theirs or argument.startswith("-")
        )
        (ours if is_ours else theirs).append(argument)
    return ours, theirs


def _start(options: argparse.Namespace) -> None:
    from labsupport.classroom.work_folder import copy_missing_lessons, launch

    folder = options.folder.expanduser().absolute()
    copied = copy_missing_lessons(folder)
    print(f"Your lessons are in {folder} ({len(copied)} newly copied).", flush=True)
    if not options.no_launch:
        launch(folder, options.jupyter_flags)


def _build(options: argparse.Namespace) -> None:
    from labsupport.classroom.build import build, orphans, problems_with

    sources = lesson_files(notebooks_folder() / "source", ".md")
    sources = [pick_lesson(lesson, sources) for lesson in options.lessons] or sources
    if not options.check:
        for source in sources:
            print(f"{source.stem}: built; the solutions ran in {build(source):.1f} s", flush=True)
        return
    problems = [problem for source in sources for problem in problems_with(source)]
    if problems := problems + orphans(notebooks_folder()):
        raise ClassroomError("\n".join(problems))
    print(f"Both editions of {len(sources)} lesson(s) match their source.")
