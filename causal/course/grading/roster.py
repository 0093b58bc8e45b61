"""Read a roster from the CSV or Excel export of a registrar or a learning platform."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from causal.course.console import CommandError
from causal.results.escaping import collapse_whitespace
from causal.spreadsheet.cells import TOTAL_LABELS, normalise_cell

# Headings as `normalise_text` spells them. Of several ids the first listed wins, and an address comes last.
ID_HEADINGS = (
    "student id|student number|student no|studentid|id number|orgdefinedid|org defined id|sis user id|numero de id|id"
    "|matricula|codigo|carne|carnet|legajo|cedula|rut|dni|identificacion|username|usuario|sis login id"
    "|email|e mail|email address|correo|correo electronico|direccion de correo"
)
FULL_NAME_HEADINGS = "name|full name|student name|student|nombre completo|estudiante|alumno"
NAME_PART_HEADINGS = (
    "first name|given name|nombre|nombres|nombre s|last name|surname|family name|apellido|apellidos|apellido s"
    "|apellido paterno|apellido materno"
)
NON_STUDENT_LABELS = {*TOTAL_LABELS, "points possible"}
TEST_STUDENT_NAMES = {"student test", "test student"}  # Canvas adds one to each course
RESERVED_FILE_NAME = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE
)  # no file may be so named on Windows


class Student(NamedTuple):
    id: str
    name: str

    @property
    def slug(self) -> str:
        """The id, as a name for files."""
        safe = re.sub(r"[^\w@.-]+", "-", self.id).strip(".-")[:80]
        return f"{safe}-" if RESERVED_FILE_NAME.match(safe) else safe


def normalise_text(text: str) -> str:
    """Return `text` in lower case, without accents, and with one space for any punctuation."""
    letters = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+", letters.casefold()))


def read_candidate_tables(path: Path) -> list[list[list[str]]]:
    """Return the rows of each sheet of a workbook, or of a text file under each separator."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        import pandas as pd

        sheets = pd.read_excel(path, None, header=None, dtype=str, na_filter=False)
        return [sheet.fillna("").to_numpy().tolist() for sheet in sheets.values()]
    from bs4 import UnicodeDammit

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return [list(csv.reader(io.StringIO(text, newline=None), delimiter=sep, skipinitialspace=True)) for sep in ",;\t|"]


def find_table(path: Path, headings: list[str]) -> tuple[int, list[str], list[list[str]]]:
    """Return the number of the row that has one of `headings`, that row, and the rows below it."""
    if not path.is_file():
        raise CommandError(t"There is no roster at {path.resolve()}.")
    try:
        tables = read_candidate_tables(path)
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise CommandError(t"{path.name} cannot be read ({error}). Save it again as .xlsx or .csv.") from error
    found = [
        (number, header, rows[number:])
        for rows in tables
        for number, header in enumerate(([normalise_text(cell) for cell in row] for row in rows[:50]), start=1)
        if set(header) & set(headings)
    ]
    if not found:
        raise CommandError(
            t"{path.name} has no column headed {headings[0]!r} or the like. Add a row of headings, such as id and "
            t"name, or name the column with --id. The file must be .xlsx or .csv."
        )
    return max(found, key=lambda table: sum(map(bool, table[1])))


def read_roster(path: Path, id_column: str | None = None) -> dict[Student, list[str]]:
    """Return each student, and their ids in the roster's other columns."""
    known_headings = ID_HEADINGS.split("|")
    headings = [normalise_text(id_column)] if id_column else known_headings
    start, header, typed_rows = find_table(path, headings)
    id_indices, alias_indices, whole, parts = (
        [header.index(h) for h in kind if h in header]
        for kind in (headings, known_headings, FULL_NAME_HEADINGS.split("|"), NAME_PART_HEADINGS.split("|"))
    )
    name_indices = parts if len(parts) > 1 or not whole else whole[:1] + parts

    rows = {}
    for number, typed in enumerate(typed_rows, start=start + 1):
        # Brightspace starts each id with #.
        row = [normalise_cell(collapse_whitespace(cell)).removeprefix("#") for cell in typed]
        row += [""] * (len(header) - len(typed))
        labels = [normalise_text(row[j]) for j in (*id_indices, *alias_indices, *name_indices) if row[j]]
        is_comment = bool(typed) and re.match(r"#(\s|$)|#\D*\s", typed[0]) and not any(typed[1:])
        if (
            labels
            and labels[0] not in NON_STUDENT_LABELS
            and not is_comment
            and list(map(normalise_text, row)) != header
        ):
            rows[number] = row, typed
    rows = {
        n: pair
        for n, pair in rows.items()
        if not any(normalise_text(pair[0][j]) in TEST_STUDENT_NAMES for j in name_indices)
    }
    id_index = max(id_indices, key=lambda j: sum(bool(row[j]) for row, _ in rows.values()))  # the first of the fullest

    students: dict[str, tuple[int, Student]] = {}
    aliases = {}
    for number, (row, typed) in rows.items():
        student = Student(row[id_index], " ".join(row[j] for j in name_indices if row[j]))
        aliases[student] = [row[j] for j in alias_indices if j != id_index and row[j]]
        if any(row[len(header) :]) or any("\n" in cell and cell.count("\n") > 1 for cell in typed):
            raise CommandError(
                t"Row {number} of {path.name} does not fit its headings. Look for a comma or a quote in a name."
            )
        if not normalise_text(student.id) or re.fullmatch(r"\d[.,]\d+E\+\d+", student.id, re.IGNORECASE):
            raise CommandError(
                t"Row {number} of {path.name} has no id, or one that a spreadsheet has rounded: {student.id!r}. Type "
                t"it in as text, or delete the row."
            )
        if (earlier := students.setdefault(normalise_text(student.slug), (number, student)))[1] != student:
            raise CommandError(
                t"Rows {earlier[0]} and {number} of {path.name} both have the id {student.id!r}, capitals and "
                t"punctuation aside. Give each student their own."
            )
    if not students:
        raise CommandError(t"{path.name} lists no students.")
    return aliases
