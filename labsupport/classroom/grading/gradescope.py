"""Pack an assignment as a Gradescope autograder, and be that autograder."""

import importlib.metadata
import io
import json
import sys
import zipfile
from pathlib import Path
from typing import Any

import labsupport
from labsupport.checks.judging import TRY_BY_HAND
from labsupport.classroom import ClassroomError
from labsupport.classroom.assignment import Assignment, load_assignment
from labsupport.classroom.choices import Choices
from labsupport.classroom.grading.marking import Limits, Marked, Marker
from labsupport.classroom.grading.out_folder import new_seed
from labsupport.classroom.grading.submissions import Submission, open_submissions

FORMAT_VERSION = 1
_MEGABYTES = 512  # Gradescope's smallest container has 768

_SETUP = """\
#!/usr/bin/env bash
# Gradescope's Ubuntu 22.04 has Python 3.10, which is too old, so uv fetches a newer one.
set -euo pipefail
apt-get update
apt-get install -y python3-venv
python3 -m venv /autograder/uv
/autograder/uv/bin/pip install uv
/autograder/uv/bin/uv venv --python {python} /autograder/venv
/autograder/uv/bin/uv pip install --compile-bytecode --python /autograder/venv \\
    -r /autograder/source/requirements.txt
"""

_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
# Gradescope runs a copy of this file from the folder above source/.
cd "$(dirname "$0")"
[ -d source ] || cd ..
PATH="$PWD/venv/bin:$PATH" PYTHONPATH="$PWD/source" \\
    exec python3 -m labsupport.classroom.grading.gradescope "$PWD"
"""


def autograder_zip(assignment: Assignment) -> bytes:
    """It carries this very package, so that Gradescope marks as `labsupport grade` does."""
    choices, package = assignment.choices, Path(labsupport.__file__).parent
    settings = {
        "version": FORMAT_VERSION,
        "notebook": f"{assignment.name}.ipynb",
        "points": assignment.points,
        "seed": new_seed(),
    }
    needs = [
        need for need in importlib.metadata.requires("labsupport") or () if "extra" not in need
    ]
    files = {
        "setup.sh": _SETUP.format(python="{}.{}".format(*sys.version_info)).encode(),
        "run_autograder": _RUN.encode(),
        "requirements.txt": "\n".join([*needs, ""]).encode(),
        "assignment.json": json.dumps(settings, indent=2).encode(),
        f"private/{assignment.name}.ipynb": choices.notebook.read_bytes(),
    }
    if choices.checks:
        files["private/checks.py"] = choices.checks.read_bytes()
    for path in sorted(package.rglob("*")):
        if path.is_file() and not {"__pycache__", "_notebooks"} & set(path.parts[-3:]):
            files[path.relative_to(package.parent).as_posix()] = path.read_bytes()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the permissions are lost when packed on Windows
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def run(root: Path) -> None:
    source = root / "source"
    settings = json.loads((source / "assignment.json").read_bytes())
    checks = source / "private" / "checks.py"
    assignment = load_assignment(
        Choices(
            source / "private" / settings["notebook"],
            checks if checks.exists() else None,
            tuple(settings["points"]),
            settings["points"],
        )
    )
    marker = Marker(assignment, settings["seed"], Limits(megabytes=_MEGABYTES))
    marker.try_solutions()
    marked = marker.mark(_uploaded(root / "submission"))
    (root / "results").mkdir(exist_ok=True)
    results = json.dumps(_results(marked, assignment), indent=2)
    (root / "results" / "results.json").write_text(results, encoding="utf-8")


def _uploaded(folder: Path) -> Submission:
    try:
        with open_submissions(folder) as (found, _):
            return Submission("", files=tuple(file for item in found for file in item.files))
    except ClassroomError:
        return Submission("")


def _results(marked: Marked, assignment: Assignment) -> dict[str, Any]:
    if not marked.verdicts:
        # The format has no way to give no score.
        cause = marked.cause or "no notebook was uploaded"
        advice = "This 0 is not your mark: upload the .ipynb file of this assignment."
        return {"score": 0, "output": f"Could not grade: {cause}. {advice}"}
    tests: list[dict[str, Any]] = [
        {
            "name": name,
            "score": assignment.points[name] if verdict.status == "passed" else 0,
            "max_score": assignment.points[name],
            "status": "passed" if verdict.status == "passed" else "failed",
            # Without the inputs: a student who may upload again could write them into an answer.
            "output": verdict.headline.replace(TRY_BY_HAND, ""),
            "visibility": "visible",
        }
        for name, verdict in marked.verdicts.items()
    ]
    total = sum(test["score"] for test in tests)
    return {"score": total, "output": "\n".join(marked.notes), "tests": tests}


if __name__ == "__main__":
    run(Path(sys.argv[1]))
