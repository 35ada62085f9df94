"""The installed package's own files, for the copies that go to Gradescope and to students."""

import importlib.metadata
from pathlib import Path

import labsupport


def package_files() -> dict[str, bytes]:
    """Without the notebooks, by their paths in a wheel."""
    package = Path(labsupport.__file__).parent
    inside = {path: path.relative_to(package.parent) for path in sorted(package.rglob("*"))}
    return {
        name.as_posix(): path.read_bytes()
        for path, name in inside.items()
        if path.is_file() and not {"__pycache__", "_notebooks"} & set(name.parts)
    }


def requirements() -> list[str]:
    return [need for need in importlib.metadata.requires("labsupport") or () if "extra" not in need]
