"""The launcher, on a scratch folder and with nothing to install."""

import ast
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
posix = pytest.mark.skipif(os.name == "nt", reason="uses signals and symbolic links")


def test_an_old_python_gets_the_version_message():
    tree = ast.parse((ROOT / "start.py").read_text("utf-8"), feature_version=(3, 4))
    assert not any(isinstance(node, ast.JoinedStr) or getattr(node, "annotation", None) for node in ast.walk(tree))
    code = "import runpy, sys; sys.version_info = (3, 8); runpy.run_path('start.py')"
    assert (
        "3.14 or newer" in subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True).stderr
    )


@posix
def test_one_interrupt_leaves_the_server_to_ask(tmp_path):
    server = (
        "import signal, time\nsignal.signal(2, lambda *_: 0)\nprint('up', flush=True)\ntime.sleep(1.5)\nprint('alive')"
    )
    (tmp_path / "server.py").write_text(server)
    code = f"import start, sys, pathlib as p; start.PYTHON, start.ROOT = p.Path(sys.executable), {str(tmp_path)!r}"
    command = [sys.executable, "-c", f"{code}; start.run_module('server')"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, start_new_session=True) as launcher:
        assert launcher.stdout.readline() == "up\n"
        os.killpg(launcher.pid, signal.SIGINT)
        assert launcher.stdout.read() == "alive\n" and launcher.wait() == 0


@posix
def test_an_environment_whose_python_is_gone_is_rebuilt(tmp_path):
    (tmp_path / "start.py").write_bytes((ROOT / "start.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/python").symlink_to(tmp_path / "gone")
    (tmp_path / ".venv/installed-course.txt").write_text(f"{tmp_path.resolve()}\n")
    code = "import start; start.run_module = print; start.install('course'); assert start.is_environment_current()"
    assert "pip install" in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)


@posix
def test_an_environment_of_another_python_version_is_not_current(monkeypatch):
    import start

    monkeypatch.setattr(start, "PYTHON", Path(sys.executable))
    assert start.is_environment_current()
    monkeypatch.setattr(start.sys, "version_info", (3, sys.version_info.minor + 1))
    assert not start.is_environment_current()
