"""Archive a student's work copies, the solutions, and an assigned and graded class.

Usage, in a fresh checkout of the release with its `causal` installed: python record_course.py OUTPUT_DIRECTORY
"""

import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
from nbformat import v4
from openpyxl import load_workbook

WORK = Path("work")
SUBMISSIONS = WORK / "submissions"
CHECK_CALL = re.compile(r'check\(\s*"(\d\d\.\d)"')
ANALYSIS = """CONTROLS, CLUSTER, TARGET = {controls}, {cluster!r}, {target!r}


def analyse(data):
    y, d, x = data.iloc[:, 0], data.iloc[:, 1], data[CONTROLS]
    if TARGET == "ATE":
        fit = causal.dml_plr(y, d, x, groups=data.get(CLUSTER), n_rep=1)
        return fit.theta, fit.se
    fit = causal.dml_irm(y, d if TARGET == "ATT" else 1 - d, x, score="ATT", n_rep=1)
    return fit.theta * (1 if TARGET == "ATT" else -1), fit.se"""


def run_command(*arguments):
    subprocess.run([sys.executable, "-m", "causal.course", *arguments], check=True)


def answer_lesson(path):
    """Answer every exercise but the last, choose an option in every quiz, and add a note and a code cell."""
    notebook = nbformat.read(path, 4)
    solutions = nbformat.read(path.parent / "solutions" / path.name, 4).cells
    answers = {match[1]: cell.source for cell in solutions if (match := CHECK_CALL.search(cell.source))}
    exercises = [cell for cell in notebook.cells if cell.cell_type == "code" and CHECK_CALL.search(cell.source)]
    for cell in exercises[:-1]:
        name = CHECK_CALL.search(cell.source)[1]
        cell.source = f"# my answer\n{answers[name]}"
        cell.outputs = [v4.new_output("stream", text=f"✓ {name}: Correct.\n")]
    for index, cell in enumerate(notebook.cells):
        if cell.source.startswith("quiz("):
            cell.source = cell.source.replace("...", f'"{"abc"[index % 3]}"')
    added_cells = [v4.new_markdown_cell(f"My note: ¿por qué? {path.stem}"), v4.new_code_cell("my_variable = 1")]
    index = notebook.cells.index(exercises[0]) + 1
    notebook.cells[index:index] = added_cells
    nbformat.write(notebook, path)


def submit_study(student_id, number, trap_location, is_careful):
    path = WORK / "class/handouts" / student_id / f"{student_id}_study_{number}.ipynb"
    notebook = nbformat.read(path, 4)
    columns = path.with_name(f"study_{number}.csv").read_text("utf-8").partition("\n")[0].split(",")
    remedies = trap_location.split(", ") if is_careful else []
    notebook.cells[2].source = ANALYSIS.format(
        controls=[name for name in columns[4:] if name not in remedies],
        cluster=next((name for name in columns[2:4] if name in remedies), None),
        target=next((name for name in ("ATT", "ATU") if name in remedies), "ATE"),
    )
    nbformat.write(notebook, SUBMISSIONS / path.name)


def record_class():
    """Student 007 is careful, b.8 is careless, and 009, whose handouts are in Spanish, submits one careful study."""
    (WORK / "roster.csv").write_text("id,name\n007,First Student\nb.8,Second Student\n", "utf-8")
    (WORK / "late.csv").write_text("id,name\n009,Tercer Estudiante\n", "utf-8")
    run_command("assign", "work/roster.csv", "--secret", "the secret of the recorded class")
    run_command("assign", "work/late.csv", "--lang", "es")
    SUBMISSIONS.mkdir()
    for student_id, _, number, _, location, *_ in list(load_workbook(WORK / "class/key.xlsx").active.values)[1:]:
        if student_id != "009" or number == 1:
            submit_study(student_id, number, location, is_careful=student_id != "b.8")
    shutil.copy(WORK / "en/06_cross_fitting.ipynb", SUBMISSIONS / "007_06_cross_fitting.ipynb")
    shutil.copy(WORK / "es/06_cross_fitting.ipynb", SUBMISSIONS / "009_06_cross_fitting.ipynb")
    (SUBMISSIONS / "b.8_06_cross_fitting.ipynb").write_text('{"cells": [', "utf-8")
    run_command("grade", str(SUBMISSIONS))


def write_archive(path, members):
    with tarfile.open(path, "w:xz") as archive:
        for member in members:
            archive.add(member)


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    run_command("update")
    for lesson_path in WORK.glob("e[ns]/[0-9]*.ipynb"):
        answer_lesson(lesson_path)
    write_archive(output_directory / "work.tar.xz", [WORK, *sorted(Path("solutions").glob("*.py"))])
    record_class()
    write_archive(output_directory / "class.tar.xz", [WORK / "class", SUBMISSIONS])
