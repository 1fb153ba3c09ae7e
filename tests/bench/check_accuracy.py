"""`uv run tests/bench/check_accuracy.py DIRECTORY` scores the code checker on public notebooks.

`check_labels.csv` lists the notebooks. DIRECTORY holds a clone of each of their repositories, as
OWNER/NAME.
"""

import csv
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.report import print_header, print_row
from threesplits.code_check import check_source

CATEGORIES = ("preprocessing", "overlap", "test-reuse")


def check_notebook(directory, row):
    command = ["git", "-C", directory / row["repository"], "show", f"{row['commit']}:{row['path']}"]
    return check_source(subprocess.check_output(command), row["path"])


def print_accuracy(directory):
    with Path(__file__).with_name("check_labels.csv").open(encoding="utf-8", newline="") as file:
        checked = [(row, check_notebook(directory, row)) for row in csv.DictReader(file)]
    print_header(
        "Category", "Flagged and labelled", "Flagged only", "Labelled only", "Neither", "F1"
    )
    for category in CATEGORIES:
        counts = Counter(
            (any(it.category == category for it in result.findings), row[category] == "1")
            for row, result in checked
        )
        both, flagged, labelled = counts[True, True], counts[True, False], counts[False, True]
        f1 = 2 * both / (2 * both + flagged + labelled)
        print_row(category, *map(str, (both, flagged, labelled, counts[False, False])), f"{f1:.2f}")
    print_header("Status", "Notebooks", "With a labelled leak")
    for status, count in Counter(result.status for _, result in checked).most_common():
        leak_count = sum(
            result.status == status and "1" in map(row.get, CATEGORIES) for row, result in checked
        )
        print_row(status, str(count), str(leak_count))


if __name__ == "__main__":
    print_accuracy(Path(sys.argv[1]))
