"""Take every use and mention of `solution` or `hint` out of a notebook."""

import re

from nbformat import NotebookNode

# A full stop inside `code` or $mathematics$ ends no sentence.
_SENTENCE = re.compile(r"(?:`[^`]*`|\$[^$]*\$|[.!?](?!\)?\**(?:\s|$))|[^.!?])+[.!?]?\)?\**\s*")
_LIST_ITEM = re.compile(r"^(?=[-*] |\d+\. |\|)", re.MULTILINE)
_INTRODUCTION = {"hint": r"\bhints?\b", "solution": r"\b(solution|our answer)\b"}


def withhold(notebook: NotebookNode, function: str) -> None:
    kept: list[NotebookNode] = []
    for cell in notebook.cells:
        was_empty = not cell.source.strip()
        if function == "solution" and "gives-answer-away" in cell.metadata.get("tags", ()):
            cell.source = ""
        elif cell.cell_type == "markdown":
            cell.source = _prose_without(function, cell.source)
        else:
            cell.source = _code_without(function, cell.source)
        if was_empty or cell.source.strip():
            kept.append(cell)
        elif cell.cell_type == "code" and kept and kept[-1].cell_type == "markdown":
            _drop_introduction(kept, function)
    notebook.cells = kept


def _drop_introduction(cells: list[NotebookNode], function: str) -> None:
    """Remove the paragraph that announced a cell which is gone."""
    rest, _, last = cells[-1].source.rpartition("\n\n")
    if re.search(_INTRODUCTION[function], last, re.IGNORECASE):
        cells[-1].source = rest
        if not rest:
            cells.pop()


def _code_without(function: str, source: str) -> str:
    def without_name(statement: re.Match[str]) -> str:
        names = re.findall(r"\w+(?: as \w+)?", statement[2])
        if function not in names:
            return statement[0]
        names.remove(function)
        return f"{statement[1]}{', '.join(names)}\n" if names else ""

    changed = re.sub(r"(?m)^(from labsupport import )(\([^)]*\)|[\w, ]+)\n?", without_name, source)
    changed = re.sub(
        rf"""(?m)^(?:.*#.*\b|(?:print\(|display\()?(?:labsupport\.)?)"""
        rf"""{function}\(["'].*\n?""",
        _keep_code_before_comment,
        changed,
    )
    return source if changed == source else changed.strip("\n")


def _keep_code_before_comment(line: re.Match[str]) -> str:
    code, comment_sign, _ = line[0].partition("#")
    is_call = re.search(r"\b(hint|solution)\(", code)
    return f"{code.rstrip()}\n" if comment_sign and code.strip() and not is_call else ""


def _prose_without(function: str, source: str) -> str:
    mention = re.compile(rf"\b{function}\(|`{function}`")

    def passage_without(passage: str) -> str:
        if not mention.search(passage):
            return passage
        kept: list[str] = []
        for sentence in _SENTENCE.findall(passage):
            if not mention.search(sentence):
                kept.append(sentence)
            elif kept and kept[-1].startswith("Stuck"):
                kept.pop()  # "Stuck on an exercise?" makes no sense without its reply
        if _LIST_ITEM.match(passage) and not _LIST_ITEM.match("".join(kept)):
            return ""
        return "".join(kept).rstrip() + "\n" if kept else ""

    if not mention.search(source):
        return source
    paragraphs = (
        "".join(map(passage_without, _LIST_ITEM.split(paragraph))).rstrip()
        for paragraph in source.split("\n\n")
    )
    return "\n\n".join(filter(None, paragraphs))
