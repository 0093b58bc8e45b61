"""Reading a roster."""

import pytest
from openpyxl import Workbook

from causal.course.console import CommandError
from causal.course.grading.roster import Student, read_roster

CLASS = [Student("007", "Núñez, A"), Student("b.8", '=HYPERLINK("x")'), Student("NA", "Null")]
ROWS = [["id", "name"], *CLASS]


def format_csv(rows, sep=",", end="\n"):
    return "".join(sep.join('"' + cell.replace('"', '""') + '"' for cell in row) + end for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        format_csv(ROWS).encode(),
        format_csv(ROWS, end="\r\n").encode("utf-8-sig"),
        format_csv([[" Matrícula ", "NOMBRE"], *CLASS, ["", ""]], ";").encode("cp1252"),
        format_csv(ROWS, "\t").encode("utf-16"),
        format_csv([["Econometrics II"], [], ["No.", "Student ID", "Student"], *(["1", *s] for s in CLASS)]).encode(),
        format_csv([*ROWS, CLASS[0], ["Total", "3"]], end="\r").encode(),
    ],
)
def test_a_roster_is_read_as_it_is_saved(tmp_path, content):
    (path := tmp_path / "roster.csv").write_bytes(content)
    assert list(read_roster(path)) == CLASS


def test_a_workbook_with_numeric_ids_and_names_in_two_columns(tmp_path):
    book = Workbook()
    for row in [["Class list"], [], ["Last name", "First name", "ID number"], ["B", "A", 20270000123], ["D", "C", 5.0]]:
        book.active.append(row)
    book.save(path := tmp_path / "roster.xlsx")
    assert list(read_roster(path)) == [("20270000123", "A B"), ("5", "C D")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("who\nA\n", "--id"),
        ("id,name\n", "no students"),
        ("id,name\nx1,A\nX1,B\n", "Rows 2 and 3"),
        ("id,name\n,A\n", "Row 2.*no id"),
        ("id,name\n2.02701E+11,A\n", "rounded"),
        ("id,name\n1,B, A\n", "comma"),
    ],
)
def test_a_roster_that_could_be_misread_raises(tmp_path, text, words):
    (path := tmp_path / "roster.csv").write_text(text)
    with pytest.raises(CommandError, match=words):
        read_roster(path)


def test_an_id_cannot_escape_the_directory():
    assert [Student(id_, "").slug for id_ in ("../../x", "a/b:c", "con")] == ["x", "a-b-c", "con-"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#0071,#apaz,Paz,Ana,#\n",
            {("0071", "Ana Paz"): ["apaz"]},
        ),
        (
            "Student,ID,SIS User ID,Section,HW1 (7)\n"
            ',,,,Manual Posting\n  Points Possible,,,,10\n"Paz, Ana",4101,S71,A,\n'
            '"Student, Test",4999,,A,\n',
            {("S71", "Paz, Ana"): ["4101"]},
        ),
        (
            "First name,Last name,ID number,Email address\nAna,Paz,,ana@example.org\n",
            {("ana@example.org", "Ana Paz"): []},
        ),
    ],
    ids=["Brightspace", "Canvas", "Moodle"],
)
def test_a_learning_platforms_export_is_read_as_it_is(tmp_path, text, expected):
    (path := tmp_path / "roster.csv").write_text(text)
    assert read_roster(path) == expected
