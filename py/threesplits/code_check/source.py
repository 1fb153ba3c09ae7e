"""Reading a script or notebook into syntax trees, with one line numbering across cells."""

import ast
import io
import json
import re
import textwrap
import tokenize
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from threesplits.code_check.limits import (
    MAX_CODE_CHARACTERS,
    MAX_FILE_BYTES,
    OVERSIZE_MESSAGE,
    check_json_nesting,
    check_nesting,
)
from threesplits.code_check.results import SourceCell
from threesplits.core.errors import InputError

_PYTHON_MAGICS = frozenset(["time", "timeit", "capture", "prun", "memit"])
# The body of any other cell magic is taken to be Python.
_FOREIGN_MAGIC = re.compile(
    r"(?:bash|sh|cmd|shell|script|system|sx|html|javascript|js|latex|markdown|svg|sql|bigquery|R"
    r"|perl|ruby|cython|python\d?|file|writefile)\b",
    re.IGNORECASE,
)
_CODE_LOADING_MAGICS = frozenset(["run", "load", "store"])
_CELL_MAGIC = re.compile(r"(?:# %%.*+)?\s*+%%(\w+)")
_CELL_MARKER = re.compile(r"^(?=# ?(?:%%|In ?\[))", re.MULTILINE)
_MAGIC_LINE = re.compile(r"([ \t]*+)((?:[\w, ]++= *+)?)(%%?(?=[a-zA-Z])|!(?!=)|\?)(\w*+)(.*)")
_HELP_OR_INSTALL = re.compile(r"([ \t]*+)(?:[\w.*]++\?\??|(?:pip|conda) install .*|ls|pwd)\s*$")
_AUTOMAGIC = re.compile(r"([ \t]*+)(?:cd|ls|cat|mkdir|cp|mv|rm) ++(?!=)[^=(]*+$")
_SCRIPT_MAGIC = re.compile(r"python3?\b|(?:write)?file\b.*\.py\b")
_PRINT_STATEMENT = re.compile(r"([ \t]*+)print[ \t]++([^(=\s][^#]*)")


@dataclass(slots=True)
class Program:
    """The parsed cells of one file. Lines in `statements` and `gaps` run on across cells."""

    cells: list[SourceCell]
    lines: list[str] = field(default_factory=list)
    first_lines: list[int] = field(default_factory=list)
    statements: list[ast.stmt] = field(default_factory=list)
    gaps: dict[int, str] = field(default_factory=dict)

    def locate_line(self, line: int) -> tuple[int, int | None]:
        """Return the line within its cell, and the cell's number."""
        index = bisect_right(self.first_lines, line) - 1
        return line - self.first_lines[index] + 1, self.cells[index].number


def read_cells(source: str | bytes, name: str) -> list[SourceCell]:
    """Return the code cells of a notebook, or a script as one cell. Raises `InputError`."""
    if len(source) > MAX_FILE_BYTES:
        raise InputError(OVERSIZE_MESSAGE)
    text = (source if isinstance(source, str) else _decode_source(source)).removeprefix("\ufeff")
    is_notebook = name.lower().endswith(".ipynb") or (
        text.lstrip().startswith("{") and '"cell_type"' in text
    )
    texts = _read_notebook(text) if is_notebook else {None: text}
    if sum(map(len, texts.values())) > MAX_CODE_CHARACTERS:
        raise InputError(f"The code is longer than {MAX_CODE_CHARACTERS:,} characters.")
    return [SourceCell(number, _normalize_text(code)) for number, code in texts.items()]


def parse_cells(cells: list[SourceCell]) -> Program:
    """Parse `cells`. A cell with a syntax error is a gap; a script with one raises `InputError`."""
    program = Program(cells)
    for cell in cells:
        offset = len(program.lines)
        program.first_lines.append(offset + 1)
        program.lines += cell.text.split("\n")
        check_nesting(cell.text)
        try:
            program.statements += parse_code(cell.text, offset, program.gaps)
        except SyntaxError as error:
            chunks = _CELL_MARKER.split(cell.text)
            if cell.number is None and len(chunks) == 1:
                message = f"Syntax error on line {error.lineno or 1}: {error.msg}."
                raise InputError(message) from None
            _parse_chunks(chunks, offset, program)
    return program


def parse_code(code: str, offset: int, gaps: dict[int, str]) -> list[ast.stmt]:
    """Parse Python or IPython `code` that starts after line `offset`. Raises `SyntaxError`."""
    magic = _CELL_MAGIC.match(code)
    if magic and _FOREIGN_MAGIC.match(magic[1]):
        if _SCRIPT_MAGIC.match(code, magic.start(1)):
            line = offset + code.count("\n", 0, magic.start(1)) + 1
            gaps[line] = f"%%{magic[1]} holds a separate script. Save it and check that file."
        return []
    try:
        tree = _parse_python(code)
    except SyntaxError:
        tree = _parse_python("\n".join(_translate_lines(code, offset, gaps)))
    return (ast.increment_lineno(tree, offset) if offset else tree).body


def _parse_chunks(chunks: list[str], offset: int, program: Program) -> None:
    for chunk in chunks:
        try:
            program.statements += parse_code(chunk, offset, program.gaps)
        except SyntaxError as error:
            line = offset + min(error.lineno or 1, chunk.count("\n") + 1)
            program.gaps[line] = f"This cell was skipped for a syntax error: {error.msg}."
        offset += chunk.count("\n")


def _parse_python(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # Invalid escape sequences warn.
        try:
            return ast.parse(code)
        except RecursionError, MemoryError:
            raise InputError("The code is nested too deeply to parse.") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def _translate_lines(code: str, offset: int, gaps: dict[int, str]) -> Iterator[str]:
    """Yield each line of an IPython cell as Python. IPython ignores a whole cell's indentation."""
    is_continued = False
    for line, text in enumerate(textwrap.dedent(code).split("\n"), offset + 1):
        translated = "" if is_continued else _translate_line(text, line, gaps)
        is_continued = text.endswith("\\") and not translated.endswith("\\")
        yield translated


def _translate_line(text: str, line: int, gaps: dict[int, str]) -> str:
    """Return a magic, shell line or Python 2 `print` as one line of Python."""
    if match := _MAGIC_LINE.match(text):
        indent, target, sigil, name, rest = match.groups()
        if sigil == "%" and name in _PYTHON_MAGICS and rest.strip():
            return indent + target + re.sub(r"^(?:\s*-\w\s*\d*)*\s*", "", rest)
        if sigil == "%" and name in _CODE_LOADING_MAGICS:
            gaps[line] = f"%{name} uses code or data that is not in this file."
        return f"{indent}{target}None"
    if match := _HELP_OR_INSTALL.match(text) or _AUTOMAGIC.match(text):
        return f"{match[1]}None"
    if match := _PRINT_STATEMENT.match(text):
        return f"{match[1]}print({match[2]})"
    return text


def _decode_source(content: bytes) -> str:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", "replace")
    if b"\0" in content:
        raise InputError("The file is binary, not a Python script or notebook.")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        return content.decode(encoding, "replace")
    except SyntaxError, LookupError, UnicodeError:
        return content.decode("utf-8", "replace")


def _normalize_text(text: str) -> str:
    """Use "\\n" for every line ending, and replace lone surrogates."""
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()


def _read_notebook(text: str) -> dict[int | None, str]:
    check_json_nesting(text)
    try:
        notebook = json.loads(text)
    except ValueError as error:
        raise InputError(f"The notebook is not valid JSON: {error}.") from None
    match notebook:
        case {"metadata": {"kernelspec": {"language": str(language)}}} if (
            not language.lower().startswith("python")
        ):
            raise InputError(f"The notebook's language is {language[:20]!r}, not Python.")
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            texts: dict[int | None, str] = {}
        case _:
            raise InputError('The notebook has no list of "cells".')
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise InputError(f"Cell {number} is not a JSON object.")
        if cell.get("cell_type") == "code":
            source = cell.get("source") or cell.get("input") or ""
            try:
                texts[number] = "".join(source)
            except TypeError:
                raise InputError(f"The source of cell {number} is not text.") from None
    return texts
