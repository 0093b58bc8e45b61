"""Live-coding notebooks: lessons whose cells tagged `live` keep only their opening comments."""

from itertools import takewhile
from pathlib import Path

import nbformat

from causal.course.files import backup_file, write_atomically
from causal.course.notebooks import SEED, get_code_cells, get_tags, read_source
from causal.course.workspace.views import make_view
from causal.language import translate

PROMPT = {
    "en": "# Live step {0}. Stuck? Run catch_up({0}) or, after a restart, %run {1} {0}",
    "es": "# Paso en vivo {0}. ¿Te atascaste? Ejecuta catch_up({0}) o, tras un reinicio, %run {1} {0}",
}


class CatchUp:
    """`catch_up(3)` silently runs the lesson up to live step 3, then prints and runs that step."""

    def __init__(self, lesson: str) -> None:
        self.cells = [
            cell
            for cell in get_code_cells(read_source(Path(lesson)))
            if not {"exercise", "verify"} & set(get_tags(cell))
        ]

    def __call__(self, step: int) -> None:
        from IPython.core.getipython import get_ipython
        from IPython.utils.capture import capture_output

        live = [number for number, cell in enumerate(self.cells) if "live" in get_tags(cell)]
        if step not in range(1, len(live) + 1):
            raise ValueError(translate(t"The live steps are 1 to {len(live)}."))
        shell, (*earlier, expected) = get_ipython(), self.cells[: live[step - 1] + 1]
        assert shell is not None, "catch_up works inside a notebook"
        shell.user_ns["catch_up"] = self
        with capture_output():
            for cell in earlier:  # a seed that the user has changed stays
                shell.run_cell(SEED.sub("", cell.source) if "SEED" in shell.user_ns else cell.source).raise_error()
        print(expected.source, end="\n\n")
        shell.run_cell(expected.source)


def write_live_notebook(root: Path, source: Path, language: str, overwrite: bool = False) -> Path:
    """Write build/live/<name>.<language>.ipynb. An existing file raises FileExistsError, or is backed up."""
    target = root / "build" / "live" / f"{source.stem}.{language}.ipynb"
    if target.exists() and not overwrite:
        raise FileExistsError(
            translate(t"{target} exists and may hold your work. Open it, or pass --force to start afresh.")
        )
    notebook, script = (
        make_view(root, source, target.parent),
        target.with_name(f"catch_up_{source.name[:2]}_{language}.py"),
    )
    for step, cell in enumerate((cell for cell in notebook.cells if "live" in get_tags(cell)), start=1):
        comments = takewhile(lambda line: line.startswith("#"), cell.source.splitlines())
        cell.source = "\n".join([PROMPT[language].format(step, script.stem), *comments, ""])
    helper = f'from causal.course.live import CatchUp\n\ncatch_up = CatchUp("../../{source.parent.name}/{source.name}")'
    notebook.cells.insert(1, nbformat.v4.new_code_cell(helper))
    write_atomically(script, f"import sys\n\n{helper}\ncatch_up(int(sys.argv[1]))\n")
    if target.exists():
        backup_file(target)
    write_atomically(target, nbformat.writes(notebook))
    return target
