"""What a widget sends to the browser: its script, its style, and a picture to fall back on."""

from pathlib import Path
from typing import Any

Bundle = tuple[dict[str, Any], dict[str, Any]]


def joined(*names: str) -> str:
    """These files of this package as one text. A widget's script cannot import another file."""
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


def with_still(widget: Bundle | None, png: bytes, alt: str, text: str) -> Bundle:
    """Add what a reader with no kernel sees. nbval compares `text`, so it must never vary."""
    data, metadata = widget or ({}, {})
    return {**data, "image/png": png, "text/plain": text}, {**metadata, "image/png": {"alt": alt}}
