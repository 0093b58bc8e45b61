"""The code in the README and docs runs and prints what they say, and internal links lead somewhere."""

import re
from pathlib import Path

import pytest

import causal
from causal.course import notebooks
from causal.course.authoring import translation_sync

ROOT = Path(__file__).parents[1]
MANUAL = [*sorted(ROOT.glob("README*.md")), ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("lessons/**/*.md")), *notebooks.find_sources(ROOT)]


def get_relative_name(path):
    return path.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "path", [path for path in MANUAL if "```python" in path.read_text("utf-8")], ids=get_relative_name
)
def test_code_runs_and_prints_what_is_shown(path, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for kind, block in translation_sync.FENCE.findall(path.read_text("utf-8")):
        if kind == "python":
            exec(block, namespace)
        elif kind == "text":
            assert block in capsys.readouterr().out


def list_anchors(path):
    headings = re.findall(r"^#+ (.+)", translation_sync.FENCE.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=get_relative_name)
def test_internal_links(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        text = "\n".join(cell.source for cell in notebooks.read_source(path).cells if cell.cell_type == "markdown")
    prose = translation_sync.FORMULA.sub("", re.sub(r"`[^`]*`", "", translation_sync.FENCE.sub("", text)))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in list_anchors(target), anchor


def test_the_reference_covers_every_public_name():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    assert [public for public in causal.__all__ if public not in reference] == []
