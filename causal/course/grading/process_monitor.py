"""Run a worker under limits on time and memory. This guards against accidents, not attacks."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from causal.course.grading import worker
from causal.language import translate

POLL_INTERVAL = 0.05  # seconds


class Limits(NamedTuple):
    seconds: float
    gigabytes: float


def monitor_process(process: psutil.Popen, limits: Limits) -> str | None:
    """Wait for `process`, and kill it and its descendants. Return the limit that it exceeded, if any."""
    deadline, processes = time.monotonic() + limits.seconds, {process}
    try:
        for poll_count in range(sys.maxsize):
            if process.poll() is not None:
                break
            used = 0
            with contextlib.suppress(psutil.Error):
                processes.update(process.children(recursive=True) if poll_count % 10 == 0 else ())
            for member in processes:
                with contextlib.suppress(psutil.Error):
                    used += member.memory_info().rss
            if used > limits.gigabytes * 1e9:
                return translate(t"used over {limits.gigabytes:g} GB of memory")
            if time.monotonic() > deadline:
                return translate(t"ran for over {limits.seconds:g} seconds")
            time.sleep(POLL_INTERVAL)
        return None
    finally:
        for member in processes:
            with contextlib.suppress(psutil.Error):
                member.kill()
        process.wait()


def run_job(job: dict[str, Any], directory: Path, limits: Limits) -> tuple[list[dict[str, Any]], str | None]:
    """Return the worker's events, and why it ended early if it did. The student's code runs in `directory`/files."""
    (directory / worker.JOB_FILE).write_text(json.dumps(job), "utf-8")
    settings = {
        "MPLBACKEND": "agg",
        "OMP_NUM_THREADS": "1",
        "PYTHONUTF8": "1",
        "IPYTHONDIR": str(directory / "ipython"),
    }
    command = [sys.executable, "-m", worker.__name__, str(directory)]
    devnull_streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    process = psutil.Popen(command, cwd=directory / "files", env=os.environ | settings, **devnull_streams)
    reason, events = monitor_process(process, limits), []
    with contextlib.suppress(OSError, ValueError):  # no report at all, or a last line cut short
        for line in (directory / worker.EVENTS_FILE).read_text("utf-8").splitlines():
            events.append(json.loads(line))
    if any(event.get("finished") for event in events):
        return events, None
    return events, reason or translate(t"crashed (exit code {process.returncode})")
