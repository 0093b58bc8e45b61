"""Show that a slow fit is advancing. A quick one prints nothing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from causal.language import translate

DELAY_SECONDS = 3


class Progress:
    """A count of the folds fitted so far. The total is unknown, since the default learner adds stages as needed."""

    def __init__(self) -> None:
        self.start_time, self.fold_count = time.monotonic(), 0
        self.bar: Any = None

    def add_folds(self, fold_count: int) -> None:
        self.fold_count += fold_count
        if self.bar is not None:
            self.bar.update(fold_count)
        elif time.monotonic() - self.start_time > DELAY_SECONDS:
            from tqdm import tqdm

            self.bar = tqdm(
                desc=translate(t"Folds fitted"), initial=self.fold_count, bar_format="{desc}: {n}", leave=False
            )


CURRENT: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def track_progress() -> Iterator[None]:
    progress = Progress()
    try:
        with CURRENT.set(progress):
            yield
    finally:
        if progress.bar is not None:
            progress.bar.close()


def report_folds(fold_count: int) -> None:
    if (progress := CURRENT.get()) is not None:
        progress.add_folds(fold_count)
