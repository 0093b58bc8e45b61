"""What earlier runs of `grade` found and wrote, so that a later run adds to it."""

import json
import re
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from bs4 import UnicodeDammit

from causal.course.console import CommandError
from causal.course.files import read_text, write_atomically
from causal.course.grading.roster import Student

RECORD_FILE = "marks.json"
# How a line of release 0.2.0's feedback starts. That release kept no record of them.
RELEASED_LINE = re.compile(
    r"[✓✗○] |(Lesson|Lección|Study|Estudio) \d+: |The trap was|La trampa era|Not(e|a)s$|.*\.ipynb: "
)


class Attempt(NamedTuple):
    student: Student
    item: str | None
    file_name: str
    digest: str  # of the code
    points: int
    feedback: list[str]
    errors: list[str]


@dataclass
class Record:
    attempts: list[Attempt] = field(default_factory=list)
    written_lines: dict[str, list[str]] = field(default_factory=dict)  # all that was ever generated, by feedback file

    @classmethod
    def load(cls, directory: Path) -> Self:
        if not (path := directory / RECORD_FILE).exists():
            return cls()
        try:
            stored = json.loads(read_text(path))
            return cls(
                [Attempt(Student(*first), *rest) for first, *rest in stored["attempts"]], stored["written_lines"]
            )
        except (ValueError, KeyError, TypeError) as error:
            raise CommandError(t"{path} is damaged. Delete it, and grade all the submissions again.") from error

    def save(self, directory: Path) -> None:
        write_atomically(directory / RECORD_FILE, json.dumps({"format": 1} | asdict(self)))

    def add_attempts(self, attempts: list[Attempt], roster: list[Student]) -> None:
        """Replace the attempts of the same files, also if a file was renamed so as to find its owner."""
        enrolled, digests = {student.id: student for student in roster}, {each.digest for each in attempts}
        files = {(each.student.id, each.file_name) for each in attempts}
        self.attempts = attempts + [
            each._replace(student=enrolled.get(each.student.id, each.student))
            for each in self.attempts
            if (each.student.id, each.file_name) not in files
            and (each.student.id in enrolled or each.digest not in digests)
        ]


def write_feedback(directory: Path, record: Record, feedback: dict[str, list[str]]) -> None:
    """Write the lines of each file in `feedback`, followed by any that the instructor typed in it.

    A file of an earlier run that is no longer needed is deleted, unless it has such lines.
    """
    for name in record.written_lines.keys() | feedback.keys():
        path, lines, typed = directory / "feedback" / name, feedback.get(name, []), []
        if path.exists():
            text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
            typed = [
                line
                for line in text.splitlines()
                if line.strip() and line not in lines + record.written_lines.get(name, [])
            ]
            if typed and name not in record.written_lines:
                typed = [line for line in typed if not RELEASED_LINE.match(line)]
                shutil.copy(path, directory / f"{path.stem}.old.txt")
        record.written_lines[name] = list(dict.fromkeys(record.written_lines.get(name, []) + lines))
        record.save(directory)  # first, so that an interruption does not make generated lines look typed
        if lines or typed:
            write_atomically(path, "\n".join([*lines, *[""] * bool(lines and typed), *typed]) + "\n")
        else:
            path.unlink(missing_ok=True)
