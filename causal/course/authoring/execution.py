"""Keep each .ipynb in step with its .py source, and run notebooks with other seeds."""

import os
from pathlib import Path
from typing import Any

import nbformat

from causal.course.notebooks import SEED, get_code_cells, get_tags, read_source


def get_outline(cells: list[Any]) -> list[tuple[str, str, list[str]]]:
    return [(cell.cell_type, cell.source, get_tags(cell)) for cell in cells]


def is_executed(notebook: Any) -> bool:
    """Return whether the code cells were executed exactly once, in order."""
    return all(cell.execution_count == number for number, cell in enumerate(get_code_cells(notebook), start=1))


def is_in_sync(path: Path) -> bool:
    pair = path.with_suffix(".ipynb")
    saved = nbformat.read(pair, 4) if pair.exists() else None
    return saved is not None and get_outline(saved.cells) == get_outline(read_source(path).cells) and is_executed(saved)


def execute_notebook(notebook: Any, directory: Path) -> None:
    from nbclient import NotebookClient

    resources = {"metadata": {"path": directory}}
    client = NotebookClient(notebook, timeout=300, resources=resources, record_timing=False, coalesce_streams=True)
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(env=os.environ | {"OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"})
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}


def sync_notebook(path: Path, force: bool = False) -> str:
    """Rewrite the .ipynb from the .py, executing it only if its code changed. Return the action taken."""
    notebook, pair = read_source(path), path.with_suffix(".ipynb")
    saved = nbformat.read(pair, 4) if pair.exists() and not force else None
    if saved and is_executed(saved) and get_outline(get_code_cells(saved)) == get_outline(get_code_cells(notebook)):
        for cell, old in zip(get_code_cells(notebook), get_code_cells(saved)):
            cell.outputs, cell.execution_count = old.outputs, old.execution_count
        notebook.metadata.language_info = saved.metadata.get("language_info", {"name": "python"})
        if notebook == saved:
            return "unchanged"
        done = "updated"
    else:
        execute_notebook(notebook, path.parent)
        done = "executed"
    nbformat.write(notebook, pair)
    return done


def run_with_seed(path: Path, seed: int) -> None:
    """Execute a notebook with another SEED, without saving. An assertion that depends on the seed raises."""
    notebook = read_source(path)
    for cell in get_code_cells(notebook):
        cell.source = SEED.sub(f"SEED = {seed}", cell.source)
    execute_notebook(notebook, path.parent)
