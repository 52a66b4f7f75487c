"""The size of a core install: the files of pyrua and of all that it requires, with their bytecode.

An editable install lists none of pyrua's own files, which are about 9 MB.
"""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

MOST_MEGABYTES = 450


def measure() -> list[dict[str, Any]]:
    sizes: dict[str, float] = {}
    seen = set()
    waiting = [("pyrua-sdk", "")]
    while waiting:
        name, extra = waiting.pop()
        package = distribution(name)
        if (package.name, extra) in seen:
            continue
        seen.add((package.name, extra))
        files = (Path(str(file.locate())) for file in package.files or ())
        sizes[package.name] = sum(file.stat().st_size for file in files if file.exists()) / 1e6
        for needed in map(Requirement, package.requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(needed.name, each) for each in ("", *needed.extras)]
    total = sum(sizes.values())
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]
    return [
        {
            "what": "A core install",
            "figure": f"{total:.0f} MB in {len(sizes)} packages",
            "baseline": ", ".join(f"{name} {sizes[name]:.0f}" for name in largest),
            "target": f"at most {MOST_MEGABYTES} MB",
            "holds": total <= MOST_MEGABYTES,
        }
    ]
