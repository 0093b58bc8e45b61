"""Find whose a file is from its path, as learning platforms and students name it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from causal.course.grading.roster import Student, normalise_text

type Roster = Mapping[Student, Sequence[str]]  # each student's other ids, such as a username

# Each platform's name for a download. Its other numbers, which could match an id by chance, are discarded.
PLATFORM_NAMES = [
    re.compile(r"(?P<name>.+)_\d+_assignsubmission_[a-z]+_?(?P<rest>.*)"),  # Moodle
    re.compile(r".*_(?P<id>[^_]+)_(?:attempt|intento)_[\d-]+_?(?P<rest>.*)"),  # Blackboard
    re.compile(r"\d+-\d+ - (?P<name>.+?) - [^-]*\d[^-]*(?: - (?P<rest>.*))?"),  # Brightspace
    re.compile(r"(?P<name>[^\W\d_]+)_(?:LATE_)?(?P<id>\d+)_\d{4,}_(?P<rest>.*)"),  # Canvas
]
SHARED_DIRECTORY = re.compile(r"(hw|homework|assignment|submissions?|tarea|entregas?|work|en|es) ?\d*")
MIN_DISTINCTIVE_LENGTH = (
    5  # of an id that is recognised anywhere in a name. A shorter one must be in its usual position
)


def list_name_keys(name: str) -> set[str]:
    """Return each rotation of the words of a name, so that "Last, First" equals "First Last"."""
    words = normalise_text(name).split()
    return {" ".join(words[index:] + words[:index]) for index in range(len(words))}


def split_path(path: PurePath, item_pattern: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """Return the parts of `path` that could be an id as a whole, and those that could contain an id or a name."""
    fields, texts = [], []
    for part in (*path.parts[:-1], path.stem):
        if match := next(filter(None, (pattern.fullmatch(part) for pattern in PLATFORM_NAMES)), None):
            fields += [match.groupdict()[key] for key in ("id", "name") if key in match.groupdict()]
            part = match["rest"] or ""
        prefix, *suffixes = item_pattern.split(part)
        fields.append(prefix.strip("_- "))
        texts.append(" ".join([prefix, *suffixes]))
    return [field for field in fields if field], texts


def find_owners(path: PurePath, roster: Roster, item_pattern: re.Pattern[str]) -> list[Student]:
    """Return every student whom `path` names. `item_pattern` matches the name of a lesson or a study."""
    fields, texts = (list(map(normalise_text, each)) for each in split_path(path, item_pattern))
    words, squashed = " " + " | ".join(fields + texts) + " ", {field.replace(" ", "") for field in fields}
    by_id, by_name = {}, {}
    for student, aliases in roster.items():
        for key in filter(None, map(normalise_text, (student.slug, *aliases))):
            if key in fields or (len(key) >= MIN_DISTINCTIVE_LENGTH and f" {key} " in words):
                by_id[student] = key
        for key in list_name_keys(student.name):
            if key.replace(" ", "") in squashed or (" " in key and f" {key} " in words):
                by_name[student] = key
    namesakes = {by_name[student] for student in by_id if student in by_name}  # an id tells them apart
    found = {student: key for student, key in by_name.items() if key not in namesakes} | by_id
    # "Ana Paz" also occurs in "Ana Paz Soto".
    return [
        s
        for s, key in found.items()
        if key in fields or not any(f" {key} " in f" {other} " for other in found.values() if other != key)
    ]


def name_unknown_owners(paths: Sequence[PurePath], item_pattern: re.Pattern[str]) -> list[str]:
    """Name the owner of each file by the first part of its path that is not a directory of the whole class."""
    names = [
        [field for field in split_path(path, item_pattern)[0] if not SHARED_DIRECTORY.fullmatch(normalise_text(field))]
        for path in paths
    ]
    while len({tuple(each) for each in names}) > 1 and all(len(each) > 1 and each[0] == names[0][0] for each in names):
        names = [each[1:] for each in names]
    return [each[0] if each else path.stem for each, path in zip(names, paths)]
