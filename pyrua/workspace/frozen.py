"""A frozen controller: one file with the controller and the tools that it uses.

    pyrua-frozen 1 sha256:HASH       the first line: the format number, and the hash of all that follows
    a ZIP archive                    frozen.json, controllers/ and tools/

The same code gives the same bytes, so the hash names a version.
"""

import hashlib
import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import msgspec
from attrs import frozen

from pyrua.client.manifest import enclosing_workspace, read_manifest
from pyrua.errors import PyruaError
from pyrua.registry import RobotAdapter
from pyrua.specs import Body
from pyrua.workspace import sources
from pyrua.workspace.code import code_files

FORMAT = 1
SUFFIX = ".pyrua"
MAGIC = b"pyrua-frozen "
LABEL = "frozen.json"
MAX_PATH = 255


@frozen
class Label:
    """The body that it was made for, and the controller's path in the archive."""

    robot: str
    variant: str | None
    channels: tuple[str, ...]
    entry: str


@frozen(eq=False)
class Frozen:
    """`content` is the whole file."""

    content: bytes
    sha256: str
    label: Label
    files: dict[str, bytes]

    @property
    def name(self) -> str:
        return PurePosixPath(self.label.entry).name

    @property
    def tools(self) -> list[str]:
        paths = map(PurePosixPath, self.files)
        return [path.stem for path in paths if str(path.parent) in ("tools", "robot_config")]

    def check_body(self, body: Body) -> None:
        label = self.label
        made, here = (
            " ".join(filter(None, each)) for each in ((label.robot, label.variant), (body.name, body.variant))
        )
        if made != here:
            raise PyruaError(f"{self.name} was frozen for another body: {made}, and this is {here}")
        if label.channels != _channels(body):
            raise PyruaError(f"{self.name} was frozen for another body: {here} now has other channels")

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """A folder of its files, for the length of a `with` block."""
        with tempfile.TemporaryDirectory(prefix="pyrua-code-") as scratch:
            for path, content in self.files.items():
                (target := Path(scratch, path)).parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
            yield Path(scratch).resolve()


def freeze(controller: Path, adapter: RobotAdapter, root: Path | None = None) -> Frozen:
    """Takes the tools of `root`, or else of the robot's workspace that the controller is in, or else ours."""
    if root is None and (around := enclosing_workspace(controller)):
        manifest = read_manifest(around)
        root = around if (manifest.robot, manifest.variant) == (adapter.name, adapter.variant) else None
    workspace: sources.Reader = sources.reader(root) if root else code_files(adapter).get
    tools = [path.stem for path in (root / "tools").glob("[!_.]*.py")] if root else list(adapter.tools)
    files = sources.used_files(controller.name, sources.reader(controller.parent), workspace, tools)
    label = Label(adapter.name, adapter.variant, _channels(adapter.body), sources.BESIDE + controller.name)
    if label.entry not in files:
        raise ValueError(f"the controller {controller} is not a file")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in ({LABEL: msgspec.json.encode(label)} | files).items():
            archive.writestr(zipfile.ZipInfo(path), content)  # with no date and no compression
    digest = hashlib.sha256(buffer.getvalue()).hexdigest()
    return Frozen(MAGIC + f"{FORMAT} sha256:{digest}\n".encode() + buffer.getvalue(), digest, label, files)


def is_frozen(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == SUFFIX or file.read(len(MAGIC)) == MAGIC


def snapshot(path: Path, adapter: RobotAdapter, root: Path | None = None) -> Frozen:
    """A controller as it is now, whether frozen already or not."""
    if not is_frozen(path):
        return freeze(path, adapter, root)
    (controller := read_frozen(path)).check_body(adapter.body)
    return controller


def read_frozen(path: Path) -> Frozen:
    if path.stat().st_size > 2 * sources.MAX_BYTES:
        raise PyruaError(f"{path} is larger than a frozen controller can be")
    content = path.read_bytes()
    first, _, packed = content.partition(b"\n")
    header = re.fullmatch(MAGIC + rb"([1-9]\d{0,5}) sha256:([0-9a-f]{64})", first)
    if header and int(header[1]) > FORMAT:
        raise PyruaError(f"{path} has format {int(header[1])}, and this pyrua reads {FORMAT}; upgrade pyrua")
    if not header or header[2].decode() != hashlib.sha256(packed).hexdigest():
        raise PyruaError(f"{path} was altered after it was frozen: its hash does not match; freeze it again")
    try:
        files = _members(packed)
        label = msgspec.json.decode(files.pop(LABEL), type=Label)
        if label.entry not in files:
            raise ValueError(f"it lacks {label.entry}")
    except (zipfile.BadZipFile, ValueError, KeyError, RuntimeError, EOFError) as error:
        raise PyruaError(f"{path} is not a frozen controller: {error}") from None
    return Frozen(content, header[2].decode(), label, files)


def _members(packed: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        members = archive.infolist()
        if len(members) > sources.MAX_FILES + 1 or sum(each.compress_size for each in members) > len(packed):
            raise ValueError("it holds too many files")
        if any(len(each.filename.encode()) > MAX_PATH for each in members):
            raise ValueError(f"a name of more than {MAX_PATH} bytes is not a plain file")
        folders = {str(folder) for each in members for folder in PurePosixPath(each.filename).parents}
        for each in members:
            odd = {"", ".", ".."} & set(each.filename.split("/")) or each.filename in folders
            if odd or each.compress_type != zipfile.ZIP_STORED:
                raise ValueError(f"{each.filename!r} is not a plain file inside it")
        return {each.filename: archive.read(each) for each in members}


def _channels(body: Body) -> tuple[str, ...]:
    return tuple(f"{channel.name}:{channel.kind}" for channel in body.space.channels)
