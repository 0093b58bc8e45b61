"""A study as the notebook that its student gets: the question, the codebook, the marking scheme and blanks to fill."""

from nbformat import NotebookNode, v4

from causal.course.grading.studies import Study
from causal.course.workspace.views import assign_cell_ids

BRIEF = (
    """# Study {number} · {title}

{setting}

Whatever decided who took part, beyond chance, is in the data. The data are simulated and are yours alone: a classmate's
effect, columns and difficulty are not yours. Keep `{file}` in the same folder as this notebook.

| Column | Meaning | Measured |
|:--|:--|:--|
{codebook}

## What to do

Estimate the total effect, with its standard error. Aim at the average over everyone, `"ATE"`, if the data can support it.
If they cannot, aim at the one that they can: over the treated, `"ATT"`, or over the untreated, `"ATU"`. That last is the ATT with
the groups swapped, and its sign changed. Look at the data before you fit anything. One of the course's warnings applies here.

Hand in this notebook under its present name. It will be run from the top, so its saved outputs count for nothing.

| Points | For |
|--:|:--|
| 3 | the design: `CONTROLS`, `CLUSTER` and `TARGET` |
| 2 | an estimate within 2.5 standard errors of that of an analyst who knows how the data were made |
| 2 | a standard error between 0.7 and 3 times theirs |
| 3 | both again, when `analyse` is run on a new sample from the same process |
| 10 | your report: the difficulty and your evidence for it (4), what ignoring it would have given (3), and a conclusion with its interval and assumptions (3) |""",
    """# Estudio {number} · {title}

{setting}

Todo lo que decidió quién participó, aparte del azar, está en los datos. Los datos son simulados y solo tuyos: el efecto, las
columnas y la dificultad de tus compañeros son otros. Guarda `{file}` en la misma carpeta que este cuaderno.

| Columna | Significado | Medición |
|:--|:--|:--|
{codebook}

## Qué hacer

Estima el efecto total, con su error estándar. Apunta al promedio sobre toda la población, `"ATE"`, si los datos lo permiten.
Si no, apunta al que sí permitan: sobre los tratados, `"ATT"`, o sobre los no tratados, `"ATU"`. Este último es el ATT con los grupos
intercambiados y el signo cambiado. Explora los datos antes de ajustar nada. Aquí aplica una de las advertencias del curso.

Entrega este cuaderno sin cambiarle el nombre. Se ejecutará desde el principio, así que sus salidas guardadas no cuentan.

| Puntos | Por |
|--:|:--|
| 3 | el diseño: `CONTROLS`, `CLUSTER` y `TARGET` |
| 2 | una estimación a menos de 2.5 errores estándar de la de alguien que conoce el proceso generador de datos |
| 2 | un error estándar entre 0.7 y 3 veces el suyo |
| 3 | ambas cosas otra vez, al ejecutar `analyse` con una muestra nueva del mismo proceso |
| 10 | tu informe: la dificultad y su evidencia (4), qué habría dado ignorarla (3) y una conclusión con su intervalo y sus supuestos (3) |""",
)
MEASURED = (
    "{months} month(s) {when} the programme began", "{months} mes(es) {when} del inicio del programa",
)  # fmt: skip
WHEN = (("before", "after"), ("antes", "después"))
START = """import pandas as pd

import causal
from causal.course import setup

setup("{code}")
data = pd.read_csv("{file}")
data.describe()"""
BLANKS = (
    '''CONTROLS = [...]  # the names of the columns that you control for
CLUSTER = ...  # the name of the column that you cluster by, or None
TARGET = ...  # "ATE", "ATT" or "ATU"


def analyse(data):
    """Return the estimate and its standard error, computed from this `data`."""
    return ..., ...


analyse(data)''',
    '''CONTROLS = [...]  # los nombres de las columnas por las que controlas
CLUSTER = ...  # el nombre de la columna por la que agrupas, o None
TARGET = ...  # "ATE", "ATT" o "ATU"


def analyse(data):
    """Devuelve la estimación y su error estándar, calculados con este `data`."""
    return ..., ...


analyse(data)''',
)
REPORT = ("## Your report\n\n*At most 300 words.*", "## Tu informe\n\n*Como máximo, 300 palabras.*")
METADATA_KEY = "dml_course"
CODES = ("en", "es")


def get_data_file_name(number: int) -> str:
    return f"study_{number}.csv"


def make_brief(study: Study, number: int, language: int, student_id: str) -> NotebookNode:
    story, file = study.story, get_data_file_name(number)
    measured = [MEASURED[language].format(months=abs(m), when=WHEN[language][m > 0]) for m in study.months]
    measured = [
        text.replace("(s)", "s" * (abs(m) > 1)).replace("(es)", "es" * (abs(m) > 1))
        for text, m in zip(measured, study.months)
    ]
    columns = zip((story.outcome, story.treatment, *story.labels, *story.covariates), [""] * 4 + measured)
    codebook = "\n".join(
        f"| `{column.name[language]}` | {column.meaning[language]} | {when} |" for column, when in columns
    )
    about = {"title": story.title[language], "setting": story.setting[language], "codebook": codebook}
    cells = [
        v4.new_markdown_cell(BRIEF[language].format(number=number, file=file, **about)),
        v4.new_code_cell(START.format(code=CODES[language], file=file)),
        v4.new_code_cell(BLANKS[language]),
        v4.new_markdown_cell(REPORT[language]),
    ]
    kernel = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
    metadata = {"kernelspec": kernel, METADATA_KEY: {"student": student_id, "assignment": f"study_{number}"}}
    return v4.new_notebook(cells=assign_cell_ids(cells), metadata=metadata)
