"""The service "sam": the evaluator's handle on the process that runs the model."""

import subprocess
import sys
import threading
from pathlib import Path
from typing import Annotated, Any

import msgspec

from pyrua.bridge.pictures import decode_jpeg
from pyrua.errors import ToolError
from pyrua.hookspecs import ServiceCall
from pyrua_learned.settings import Sam

WORKER = Path(__file__).with_name("sam_worker.py")
Pixel = Annotated[float, msgspec.Meta(ge=-1, le=10**4)]


class Prompt(msgspec.Struct, forbid_unknown_fields=True):
    """`jpeg` travels as base64."""

    jpeg: bytes
    text: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    pixel: tuple[Pixel, Pixel] | None = None
    bounds: tuple[Pixel, Pixel, Pixel, Pixel] | None = None
    min_score: float | None = None


class Segmenter:
    """Starts the worker at the first call. The worker ends when the evaluator does, and its input closes."""

    def __init__(self, settings: Sam) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._worker: subprocess.Popen[bytes] | None = None

    def __call__(self, call: ServiceCall) -> Any:
        """Each mask's `score`, and its `runs`: lengths, row by row, outside it and inside in turn."""
        prompt = msgspec.convert(call.arguments, Prompt)
        rgb = decode_jpeg("the prompt", prompt.jpeg)
        request = msgspec.structs.asdict(prompt) | {"jpeg": None, "size": rgb.shape[1::-1]}
        if prompt.min_score is None and prompt.text:
            request["min_score"] = self._settings.min_score
        with self._lock:
            answer = self._ask(msgspec.json.encode(request) + b"\n" + rgb.tobytes())
        if "error" in answer:
            raise ToolError(f"SAM failed: {answer['error']}")
        return answer["masks"]

    def _ask(self, request: bytes) -> Any:
        settings = self._settings
        pipe = subprocess.PIPE
        python = str(Path(settings.python).expanduser()) if settings.python else sys.executable
        try:
            if self._worker is None or self._worker.poll() is not None:
                words = [str(WORKER), settings.model, settings.device or "", settings.detector or ""]
                self._worker = subprocess.Popen([python, "-P", *words], stdin=pipe, stdout=pipe)
            assert self._worker.stdin and self._worker.stdout
            self._worker.stdin.write(request)
            self._worker.stdin.flush()
            return msgspec.json.decode(self._worker.stdout.readline())
        except (OSError, msgspec.DecodeError):
            raise ToolError(
                f"SAM's process, {python}, did not answer; the operator must install pyrua's extra `sam` for "
                "that Python, or read the evaluator's log"
            ) from None
