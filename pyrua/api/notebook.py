"""Makes results show their pictures in a notebook."""

import base64
import html
import mimetypes
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from pyrua.client.session import Session


class NotebookSession(Session):
    """Gives each result class that has `images` a `_repr_html_`. Every workspace has its own classes."""

    def call(self, name: str, arguments: Mapping[str, Any]) -> Any:
        result = super().call(name, arguments)
        kind: Any = type(result)
        if attrs.has(type(result)) and hasattr(result, "images") and not hasattr(kind, "_repr_html_"):
            root = self.root
            kind._repr_html_ = lambda shown: as_html(shown, root)
        return result


def as_html(result: Any, root: Path) -> str:
    """The pictures are embedded, since a workspace keeps only its newest."""
    parts = [f'<pre style="white-space: pre-wrap">{html.escape(repr(result))}</pre>']
    images = result.images or ()
    for name in images.values() if isinstance(images, Mapping) else images:
        path = (root / str(name)).resolve()
        kind = mimetypes.guess_type(path)[0]
        if kind in ("image/png", "image/jpeg") and path.is_relative_to(root) and path.is_file():
            data = base64.b64encode(path.read_bytes()).decode()
            parts.append(f'<img src="data:{kind};base64,{data}" alt="{html.escape(path.name)}">')
    return "\n".join(parts)
