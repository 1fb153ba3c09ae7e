"""Paths that are built from a directory and the names that were listed in one."""

from dataclasses import dataclass
from posixpath import normpath

from threesplits.code_check.analysis.context import Context
from threesplits.code_check.analysis.rows import RowSet
from threesplits.code_check.analysis.values import Data, Value, get_strings


@dataclass(frozen=True, slots=True)
class Directory:
    """The key of a source whose rows are the files under `path`."""

    path: str


def create_directory_rows(context: Context, path: str) -> RowSet:
    """Return the files under `path`."""
    return context.create_rows(key=Directory(normpath(path)))


def join_listed_name(context: Context, parts: list[Value], separator: str = "") -> Data | None:
    """Return the file that `parts` name, or `None` unless one of them is a listed name.

    A constant prefix names the directory, since one list of class names may serve several.
    """
    names = [it for it in parts if isinstance(it, Data) and _is_listed_name(it)]
    if not names:
        return None
    prefix = [get_strings(part) for part in parts[: parts.index(names[0])]]
    if not prefix or None in prefix:
        return names[-1].derive()
    ((source,),) = create_directory_rows(context, separator.join(it[0] for it in prefix if it))
    return names[-1].derive(tuple((source, *path[1:]) for path in names[-1].rows))


def _is_listed_name(data: Data) -> bool:
    return data.is_element and bool(data.rows) and isinstance(data.rows[0][0].key, Directory)
