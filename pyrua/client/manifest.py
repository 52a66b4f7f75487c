"""What a workspace records about itself, in `.pyrua/workspace.json`."""

from pathlib import Path

import msgspec

from pyrua.errors import PyruaError

FORMAT = 1
PATH = ".pyrua/workspace.json"
MAX_BYTES = 2**22


class Manifest(msgspec.Struct, frozen=True):
    """`files` has the SHA-256 of each file as it was generated, by which an upgrade knows an edit."""

    format: int
    robot: str
    variant: str | None = None
    task: str | None = None
    meshes: str | None = None
    files: dict[str, str] = {}


def read_manifest(root: Path) -> Manifest:
    path = root / PATH
    if not path.is_file():
        raise PyruaError(f"{root} is not a workspace; make one with `pyrua workspace create --robot R`")
    if path.stat().st_size > MAX_BYTES:
        raise PyruaError(f"{path} is larger than {MAX_BYTES // 2**20} MB")
    try:
        manifest = msgspec.json.decode(path.read_text("utf-8-sig"), type=Manifest)
    except (ValueError, RecursionError) as error:
        raise PyruaError(f"{path} cannot be read: {error}") from None
    if manifest.format > FORMAT:
        raise PyruaError(f"{root} has format {manifest.format}, and this pyrua reads {FORMAT}; upgrade pyrua")
    return manifest


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest))


def file_digest(content: bytes) -> str:
    """The form in which `Manifest.files` has a file."""
    from hashlib import sha256  # tools' processes import this module, and never need it

    return sha256(content).hexdigest()


def enclosing_workspace(path: Path) -> Path | None:
    """The workspace that a file or a folder is in."""
    path = path.absolute()
    return next((folder for folder in (path, *path.parents) if (folder / PATH).is_file()), None)
