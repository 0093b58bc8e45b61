"""Copy the live-coded cells of a lesson into its page."""

import re
from pathlib import Path

from causal.course.console import CommandError
from causal.course.files import write_atomically
from causal.course.notebooks import NOTEBOOK_DIRECTORIES, PAGE_DIRECTORIES, get_tags, read_source


def write_live_script(root: Path, source: Path) -> None:
    """Copy a lesson's live cells into the Python blocks of its page, in order."""
    for code, (lessons, _) in NOTEBOOK_DIRECTORIES.items():
        page = root / PAGE_DIRECTORIES[code] / f"{source.stem}.md"
        if source.parent == root / lessons and page.exists():
            cells = [cell.source for cell in read_source(source).cells if "live" in get_tags(cell)]
            prose = re.split(r"(?<=```python\n).*?(?=```)", page.read_text("utf-8"), flags=re.DOTALL)
            if len(prose) != len(cells) + 1:
                raise CommandError(t"{page} needs one ```python block for each of the {len(cells)} live cells.")
            write_atomically(page, "".join(f"{part}{cell}\n" for part, cell in zip(prose, cells)) + prose[-1])
