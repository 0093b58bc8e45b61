"""Run one submission in its own process: python -m causal.course.grading.worker DIRECTORY.

It reads job.json and appends to events.jsonl as it runs, so that marks survive a later timeout or crash.
"""

import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.interactiveshell import InteractiveShell

from causal import set_language
from causal.course.exercises import checking
from causal.course.exercises.answers import read_names
from causal.course.exercises.execution import IncorrectAnswerError

JOB_FILE, EVENTS_FILE = "job.json", "events.jsonl"
MAX_VERSIONS = 3  # of a study that are marked: the first two definitions of `analyse`, and the final state


class Shell(InteractiveShell):
    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Suppress the traceback, since the worker has no console."""

    def enable_gui(self, gui: Any = None) -> None:
        """Do nothing, so that %matplotlib succeeds."""


def get_column_names(value: Any) -> Any:
    """Return the name of a Series, the names of a DataFrame, and any other `value` itself."""
    return value.name if isinstance(value, pd.Series) else list(value) if isinstance(value, pd.DataFrame) else value


def get_design(variables: dict[str, Any]) -> dict[str, Any]:
    controls, cluster = variables.get("CONTROLS"), get_column_names(variables.get("CLUSTER", ...))
    try:
        names = sorted(read_names(list(controls) if isinstance(controls, pd.DataFrame) else controls))
    except IncorrectAnswerError, ValueError:
        names = None
    cluster = cluster[0] if isinstance(cluster, list | tuple) and len(cluster) == 1 else cluster
    return {
        "controls": names,
        "has_controls": "CONTROLS" in variables,
        "cluster": None if cluster is None else str(cluster),
        "target": str(variables.get("TARGET")).upper(),
    }


def run_cell(shell: InteractiveShell, source: str) -> BaseException | None:
    """Run a cell and return its error, if any. After a syntax error, the statements above it still run."""
    outcome = shell.run_cell(source, store_history=False)
    if isinstance(error := outcome.error_before_exec, SyntaxError) and (error.lineno or 0) > 1:
        lines = source.splitlines()
        run_cell(shell, "\n".join(lines[: min(error.lineno or 0, len(lines)) - 1]))
    return error or outcome.error_in_exec


def run_analysis(variables: dict[str, Any], table: dict[str, Any]) -> list[float]:
    answer = variables["analyse"](pd.DataFrame(table))
    estimate, se = (answer.theta, answer.se) if hasattr(answer, "theta") else answer
    return [float(estimate), float(se)]


def main(directory: Path) -> None:
    job = json.loads((directory / JOB_FILE).read_text("utf-8"))
    (directory / JOB_FILE).unlink()

    def write_event(**event: Any) -> None:
        with (directory / EVENTS_FILE).open("a", encoding="utf-8") as file:
            print(json.dumps(event), file=file)

    def write_error(error: BaseException, **where: Any) -> None:
        write_event(error=f"{type(error).__name__}: {error}"[:300], **where)

    checking.LISTENERS.append(lambda name, verdict: write_event(exercise=name, **vars(verdict)))
    checking.ATTEMPTS.update(
        dict.fromkeys(checking.load_exercises(job["item"]), job["seed"])
    )  # data that the student never saw
    set_language(job["language"])
    shell = Shell.instance()
    evaluated: list[tuple[Any, dict[str, Any]]] = []

    def evaluate_study() -> None:
        state = shell.user_ns.get("analyse"), get_design(shell.user_ns)
        if not job["samples"] or evaluated[-1:] == [state]:
            return
        evaluated.append(state)
        write_event(cell=None, version=len(evaluated), design=state[1])
        for number, table in enumerate(job["samples"]):
            try:
                write_event(version=len(evaluated), sample=number, answer=run_analysis(shell.user_ns, table))
            except Exception as error:
                write_error(error, in_cell=None, version=len(evaluated))

    for number, source in enumerate(job["cells"], start=1):
        write_event(cell=number)
        previous_analysis = shell.user_ns.get("analyse")
        if error := run_cell(shell, source):
            write_error(error, in_cell=number)
        # A later cell may hang, or change the design to show what ignoring the difficulty would have given.
        if shell.user_ns.get("analyse") is not previous_analysis and len(evaluated) < MAX_VERSIONS - 1:
            evaluate_study()
        elif job["samples"] and not evaluated:
            write_event(version=0, design=get_design(shell.user_ns))
    evaluate_study()
    write_event(finished=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
