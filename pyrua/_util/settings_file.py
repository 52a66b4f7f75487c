"""The one reader of the TOML files that users write."""

import json
import tomllib
from pathlib import Path
from typing import Any

MAX_BYTES = 2**18


def read_settings_file(path: Path, format: int) -> dict[str, Any]:
    """A file's tables, if it declares that `format`. Raises ValueError or OSError with the cause."""
    if not path.is_file():
        raise ValueError("there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
    data = path.read_bytes()
    try:
        tables = tomllib.loads(data.decode(json.detect_encoding(data)))
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None
    if "format" not in tables:
        raise ValueError(f"it does not say its format; start it with the line: format = {format}")
    if tables["format"] != format:
        raise ValueError(f"it has format {tables['format']!r:.40}, and this pyrua reads format {format}")
    return tables
