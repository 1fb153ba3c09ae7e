"""Each leaking program gives one finding on its marked line, and each repair is clean."""

from pathlib import Path

import pytest

from support.leak_programs import CASES, expand_program, rename_variables
from threesplits.code_check import check_source
from threesplits.code_check.rules import RULES

REPAIRS = {
    f"{name} {index}": repair
    for name, case in CASES.items()
    for index, repair in enumerate(case.repairs)
}
# Each section starts with "## " and the expected rule, or the status if no finding is expected.
IDIOMS = Path(__file__).with_name("idioms.txt").read_text().split("## ")[1:]


@pytest.mark.parametrize("name", CASES)
def test_leak_is_found_on_its_line(name):
    case = CASES[name]
    line = case.leaking[: case.leaking.index("# leak")].count("\n") + 1
    for code in (case.leaking, rename_variables(case.leaking)):
        result = check_source(code)
        assert [(finding.rule, finding.line) for finding in result.findings] == [(case.rule, line)]
        assert result.status == "leak"


@pytest.mark.parametrize("name", REPAIRS)
def test_repair_is_clean(name):
    for code in (REPAIRS[name], rename_variables(REPAIRS[name])):
        result = check_source(code)
        assert ([(item.rule, item.line) for item in result.findings], result.gaps) == ([], ())
        assert result.status == "clean"


@pytest.mark.parametrize("section", IDIOMS, ids=range(len(IDIOMS)))
def test_idiom_gives_expected_outcome(section):
    expected, body = section.split("\n", 1)
    result = check_source(expand_program(body))
    assert ({finding.rule for finding in result.findings} or {result.status}) == {expected}, body


def test_overlap_does_not_hide_other_causes():
    body = "COLUMNS\nX = StandardScaler().fit_transform(X)\nSPLIT\nmodel = SVC().fit(X, y)\nSCORE"
    result = check_source(expand_program(body))
    assert [finding.rule for finding in result.findings] == ["scaling", "fit-on-test"]


def test_every_rule_has_a_case():
    assert {case.rule for case in CASES.values()} == RULES.keys()


def test_trace_runs_from_leak_through_split_to_score():
    (finding,) = check_source(CASES["scaler"].leaking).findings
    offsets = [(step.role, step.line - finding.line) for step in finding.trace]
    assert offsets == [("leak", 0), ("split", 1), ("training", 2), ("test", 3)]


def test_evaluations_say_whether_rows_are_held_out():
    code = expand_program("COLUMNS SPLIT FIT SCORE\nmodel.score(X_train, y_train)")
    last = code.count("\n")
    evaluations = [(item.line, item.is_held_out) for item in check_source(code).evaluations]
    assert evaluations == [(last - 1, True), (last, False)]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("COLUMNS SPLIT FIT", "no-evaluation"),
        ("COLUMNS SPLIT FIT\nmodel.predict(X_test)", "no-evaluation"),
        ("COLUMNS SPLIT FIT\nif False:\n    model.score(X_test, y_test)", "no-evaluation"),
        ("from utils import tidy\ndf = tidy(df)\nDIVIDE FINISH", "incomplete"),
        ("from utils import cut\ntrain, test = cut(df)\nFINISH", "incomplete"),
        ("from utils import load\ntrain, test = load()\nFINISH", "incomplete"),
        ("from utils import tidy\ntidy(df)\nDIVIDE FINISH", "incomplete"),
        ("COLUMNS SPLIT\nmodel = pd.read_pickle('model.pkl')\nSCORE", "incomplete"),
        ("X, y = eval('load()')\nSPLIT FIT SCORE", "incomplete"),
        ("COLUMNS SPLIT FIT\nmodel.score(X_other, y_other)", "incomplete"),
        ("COLUMNS SPLIT FIT SCORE\naccuracy_score(y_test, pd.read_csv('out.csv'))", "incomplete"),
        ("COLUMNS\nX = np.array(eval('rows'))\nSPLIT FIT SCORE", "incomplete"),
        (
            "COLUMNS SPLIT FIT SCORE\nSequential().fit(X, y, validation_data=(X * 1, y))",
            "incomplete",
        ),
        ("COLUMNS\nLogisticRegression().fit(X_other, y_other).score(X, y)", "incomplete"),
        ("exec(text)\nDIVIDE FINISH", "incomplete"),
        ("%run prepare.py\nDIVIDE FINISH", "incomplete"),
        ("COLUMNS SPLIT FIT\nmodel.score(eval('X_train'), y_train)", "incomplete"),
        ("COLUMNS SPLIT FIT\nmodel.score(globals()['X_train'], y_train)", "incomplete"),
    ],
)
def test_unchecked_code_is_not_clean(body, status):
    assert check_source(expand_program(body)).status == status


@pytest.mark.parametrize(
    ("comment", "status"),
    [
        ("# threesplits: ignore", "ignored"),
        ("# threesplits: ignore[selection, scaling]", "ignored"),
        ("# threesplits: ignore[preprocessing]", "ignored"),
        ("# threesplits: ignore[overlap]", "leak"),
    ],
)
def test_ignore_comment(comment, status):
    result = check_source(CASES["scaler"].leaking.replace("# leak", comment))
    assert result.status == status
    assert len(result.findings + result.ignored) == 1
