"""Keep JupyterLab from saving over the course's sources, which would block the next `git pull`."""

from pathlib import PurePosixPath

from tornado.web import HTTPError

from causal.course.notebooks import NOTEBOOK_DIRECTORIES

SOURCE_DIRECTORIES = {PurePosixPath(name).parts[0] for names in NOTEBOOK_DIRECTORIES.values() for name in names}
MESSAGE = (
    "This is the course's source, which is only for reading. Your own copy is in work/en. "
    "Esta es la fuente del curso, solo para leer. Tu copia está en work/es."
)


def refuse_source_changes(path: str, **_: object) -> None:
    """A `pre_save_hook` of Jupyter Server. `start.py` sets it."""
    if SOURCE_DIRECTORIES & set(PurePosixPath(path).parts[:1]):
        raise HTTPError(403, MESSAGE)
