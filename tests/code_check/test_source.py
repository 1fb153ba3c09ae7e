"""Notebooks, magics, limits and seeded fuzzing."""

import ast
import json
import random
from textwrap import indent

import pytest

from support.leak_programs import CASES, HEADER, expand_program
from threesplits.code_check import check_code, check_source, limits
from threesplits.code_check.analysis.statements import INTERNAL_ERROR_MESSAGE
from threesplits.code_check.rendering import render_finding, render_marked_source

LEAKING = CASES["scaler"].leaking
LEAKING_BODY = LEAKING.removeprefix(HEADER)
HONEST_BODY = CASES["scaler"].repairs[0].removeprefix(HEADER)


def build_notebook(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *cells]})


def test_notebook_finding_has_cell_and_line_within_it():
    notebook = build_notebook(
        "!pip install x\n%matplotlib inline\nfiles = !ls\nlen?",
        "%%bash\nfor name in *; do echo $name; done",
        HEADER,
        "%%time\n" + LEAKING_BODY.replace("print", "%time print"),
    )
    result = check_code(notebook)
    assert [(finding.cell, finding.line) for finding in result.findings] == [(5, 3)]
    assert result.gaps == ()


@pytest.mark.parametrize(("body", "status"), [(LEAKING_BODY, "leak"), (HONEST_BODY, "incomplete")])
def test_cell_with_syntax_error_is_a_gap(body, status):
    result = check_source(build_notebook(HEADER, "x = 1\ndef broken(:", body))
    assert (result.status, [(gap.cell, gap.line) for gap in result.gaps]) == (status, [(3, 2)])


@pytest.mark.parametrize(
    "first_lines", ["!pip install a \\\n    b", "cd data/raw", "ls -la", "pd.*csv*?"]
)
def test_ipython_line_keeps_its_cell(first_lines):
    code = f"{first_lines}\n{LEAKING}"
    line = code[: code.index("# leak")].count("\n") + 1
    result = check_source(build_notebook(code))
    assert ([finding.line for finding in result.findings], result.gaps) == ([line], ())


def test_indented_cell_is_followed():
    assert check_source(build_notebook(HEADER, indent(LEAKING_BODY, "  "))).status == "leak"


def test_body_of_an_unknown_cell_magic_is_followed():
    assert check_source(build_notebook(HEADER, f"%%backend torch\n{LEAKING_BODY}")).status == "leak"


@pytest.mark.parametrize("magic", ["%%writefile train.py", "%%python"])
def test_script_in_a_cell_is_a_gap(magic):
    result = check_source(build_notebook(HEADER, HONEST_BODY, f"{magic}\n{LEAKING}"))
    assert (result.status, [(gap.cell, gap.line) for gap in result.gaps]) == (
        "incomplete",
        [(4, 1)],
    )


def test_exported_cell_magic_is_followed():
    code = f"{HEADER}get_ipython().run_cell_magic('time', '', {LEAKING_BODY!r})"
    assert [finding.line for finding in check_source(code).findings] == [code.count("\n") + 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_file_encodings_and_line_endings(tmp_path, encoding):
    path = tmp_path / "train.py"
    path.write_bytes((LEAKING + "# é").replace("\n", "\r\n").encode(encoding))
    assert (
        check_code(path).findings == check_code(str(path)).findings == check_code(LEAKING).findings
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = (", "Syntax error on line 1"),
        (b"\x89PNG\0", "binary"),
        ('{"cells": [{"cell_type": "code"', "not valid JSON"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 is not text"),
        ('{"cell_type": ' + "[" * 100_000, "nested"),
        ("x = 1\n" * (limits.MAX_CODE_CHARACTERS // 5), "longer than"),
        ("[" * 500 + "]" * 500, "nested more than"),
        ("x = 1" + " + 1" * 5000, "chains more than"),
        ("x = (1" + "\n+ f(1, 2)" * 5000 + ")", "chains more than"),
        ("x" + ".a" * 5000, "chains more than"),
        ("not " * 5000 + "x", "chains more than"),
        ("lambda a, b: " * 5000 + "x", "chains more than"),
        ("f'{" + "-" * 5000 + "x}'", "chains more than"),
        ("f'{ " + "{1}+" * 5000 + "x}'", "chains more than"),
        ("if a: pass\n" + "elif a: pass\n" * 5000, "branches"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_bad_input_is_refused_with_its_cause(source, cause):
    result = check_source(source)
    assert result.status == "unreadable"
    assert cause in result.summary


def test_exponential_calls_stop_at_the_step_limit(monkeypatch):
    monkeypatch.setattr("threesplits.code_check.analysis.context.MAX_ANALYSIS_STEPS", 5000)
    functions = "".join(f"def f{n}():\n" + f"    f{n + 1}()\n" * 9 for n in range(11))
    result = check_source(f"{HEADER}{HONEST_BODY}{functions}f0()")
    assert result.status == "incomplete"
    assert "limit" in result.gaps[0].message


@pytest.mark.parametrize(
    "body",
    [
        "a = []\n" + "a = [a, [df, df]]\nnp.array(a)\n" * 300,
        "a = {}\n" + "".join(f"a[{index}] = df + 1\n" for index in range(400)),
        "df = pd.concat([df.sample(5), df.sample(6)])\n" * 100,
    ],
    ids=["list", "dictionary", "rows"],
)
def test_steps_are_charged_by_the_size_of_a_value(monkeypatch, body):
    monkeypatch.setattr("threesplits.code_check.analysis.context.MAX_ANALYSIS_STEPS", 8000)
    assert "limit" in check_source(HEADER + body).gaps[0].message


def test_source_stays_text():
    code = expand_program("COLUMNS\nX = PCA().fit_transform(X)  # <img src=x>\nSPLIT FIT SCORE")
    result = check_source(code)
    html = render_marked_source(result) + render_finding(result.findings[0], "<i>")
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html and "<i>" not in html


def mutate_tree(generator: random.Random, programs: list[str]) -> str:
    """Return two programs joined, with some expressions replaced by others from them."""
    tree = ast.parse("".join(generator.sample(programs, 2)))
    nodes = list(ast.walk(tree))
    expressions = [ast.unparse(node) for node in nodes if isinstance(node, ast.expr)]
    for node in generator.sample(nodes, len(nodes) // 8):
        for name in ("value", "func", "slice", "iter", "args"):
            child, text = getattr(node, name, None), generator.choice(expressions)
            if isinstance(child, ast.expr):
                setattr(node, name, ast.Name(f"({text})"))
            elif isinstance(child, list):
                setattr(node, name, child[generator.randrange(2) :][::-1])
    return HEADER + ast.unparse(tree)


def test_fuzzed_programs_do_not_crash_the_analysis():
    programs = [case.leaking.removeprefix(HEADER) for case in CASES.values()]
    results = [check_source(mutate_tree(random.Random(seed), programs)) for seed in range(150)]
    assert not [gap for it in results for gap in it.gaps if INTERNAL_ERROR_MESSAGE in gap.message]
    assert {"leak", "incomplete", "no-evaluation"} <= {result.status for result in results}


def test_fuzzed_bytes_do_not_crash_the_reader():
    statuses = set()
    for seed in range(300):
        generator = random.Random(seed)
        content = bytearray(
            (build_notebook(HEADER, LEAKING_BODY) if seed % 2 else LEAKING).encode()
        )
        for _ in range(generator.randint(1, 4)):
            content[generator.randrange(len(content))] = generator.choice(b"\0\n\r\f\\\"'%!({ \xff")
        statuses.add(check_source(bytes(content)).status)
    assert {"leak", "incomplete", "unreadable"} <= statuses
