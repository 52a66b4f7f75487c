"""A Sphinx extension that writes `generated/`: a page for each robot, and the references, from the code."""

from pathlib import Path

from reference_pages import api_page, cli_page, hooks_page, tools_page
from robot_pages import robot_pages
from sphinx.application import Sphinx

INDEX = """\
# Robots and references

These pages are written from the code each time the manual is built.

```{{toctree}}
:maxdepth: 1

{pages}
```
"""


def generate(app: Sphinx) -> None:
    folder = Path(app.srcdir, "generated")
    references = {"tools": tools_page(), "cli": cli_page(), "api": api_page(), "hooks": hooks_page()}
    pages = robot_pages(folder) | references
    pages["index"] = INDEX.format(pages="\n".join(pages))
    for stale in folder.rglob("*.md"):
        if stale.relative_to(folder).with_suffix("").as_posix() not in pages:
            stale.unlink()
    for name, text in pages.items():
        path = folder / f"{name}.md"
        if not path.is_file() or path.read_text("utf-8") != text:  # Sphinx reads again only what changed
            path.write_text(text, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", generate)
    return {"parallel_read_safe": True}
