"""Jinja templates, set up one way."""

from pathlib import Path

import jinja2


def templates_in(folder: Path) -> jinja2.Environment:
    """An undefined name is an error, and values are escaped in a template named `*.html.jinja`."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
