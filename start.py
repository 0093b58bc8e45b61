"""Install the course into .venv, then open it or test it.

python start.py            open your first unfinished lesson in JupyterLab
python start.py es         the same, in Spanish
python start.py test       run every test and notebook

Further arguments go to JupyterLab or to pytest.
"""

# Any Python, however old, must get as far as the next check. So this file has no f-strings and no annotations.
import sys

if sys.version_info < (3, 14):
    sys.exit("The course needs Python 3.14 or newer. / El curso requiere Python 3.14 o posterior. See python.org.")

import os
import signal
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PROTECTION = "--ContentsManager.pre_save_hook=causal.course.workspace.protection.refuse_source_changes"
# JupyterLab's terminals start login shells by default, and those reset PATH.
SHELL = [] if os.name == "nt" else ["--ServerApp.terminado_settings={'shell_command': ['bash', '--norc']}"]


def run_module(*arguments, **options):
    """Run a module with the environment first on PATH, so that JupyterLab's terminals use it too."""
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    # Ctrl+C reaches the child as well, and it decides: JupyterLab first asks whether to stop.
    previous_handler = signal.signal(signal.SIGINT, lambda *_: None)
    process = subprocess.run([PYTHON, "-m"] + list(arguments), cwd=ROOT, env=dict(os.environ, PATH=path), **options)
    signal.signal(signal.SIGINT, previous_handler)
    if process.returncode:
        sys.exit(process.returncode)
    return process.stdout


def is_environment_current():
    """Return whether .venv runs, has pip, and has the minor version of the Python that runs this file."""
    probe = "import pip, sys; assert sys.version_info[:2] == " + repr(sys.version_info[:2])
    try:
        return subprocess.run([PYTHON, "-c", probe], capture_output=True).returncode == 0
    except OSError:
        return False


def install(extra):
    """Once for each version of pyproject.toml, so that later starts are instant and need no network."""
    receipt = ENVIRONMENT / ("installed-" + extra + ".txt")
    expected_receipt = str(ROOT) + "\n" + (ROOT / "pyproject.toml").read_text("utf-8")
    if not is_environment_current():
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    if not (receipt.exists() and receipt.read_text("utf-8") == expected_receipt):
        sys.stdout.write("Installing into .venv: a few minutes. / Instalando en .venv: unos minutos.\n")
        sys.stdout.flush()
        run_module("pip", "install", "--quiet", "--editable", ".[" + extra + "]")
        receipt.write_text(expected_receipt, "utf-8")


def main(arguments):
    command = arguments.pop(0) if arguments and not arguments[0].startswith("-") else "en"
    if command == "test":
        install("test")
        run_module("pytest", "-n", "auto", *arguments)
    elif command in ("en", "es"):
        install("course")
        os.environ["DML_LANGUAGE"] = command  # for the course's commands, also in JupyterLab's terminals
        run_module("causal.course", "update")
        lesson = run_module("causal.course", "next", stdout=subprocess.PIPE, text=True).strip()
        settings = "--LabApp.app_settings_dir=" + str(ROOT / "causal" / "course" / "jupyterlab" / command)
        run_module("jupyterlab", "--LabApp.default_url=/lab/tree/" + lesson, settings, PROTECTION, *(SHELL + arguments))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
