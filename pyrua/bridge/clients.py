"""The client's end of both protocols, for rehearsals and for remote policies."""

import uuid
from contextlib import ExitStack
from typing import Any, Self

from websockets import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from pyrua.bridge.wire import MAX_BYTES, BadFrame, as_openpi, find, pack, unpack
from pyrua.bridge.xpolicylab import Envelope
from pyrua.errors import ToolError


class Dropped(ToolError):
    """The connection was lost."""


class Client:
    """A connection. `seconds` is the longest that it waits for a reply."""

    def __init__(self, url: str, seconds: float, headers: dict[str, str] | None = None) -> None:
        self.url = url
        self.seconds = seconds
        self._headers = headers
        self._cleanup = ExitStack()
        self._connect()

    def _connect(self) -> None:
        self._cleanup.close()
        try:
            opening = connect(
                self.url,
                additional_headers=self._headers,
                proxy=None,
                compression=None,
                ping_interval=None,
                max_size=MAX_BYTES,
                open_timeout=30,
                close_timeout=2,
            )
            self.socket = self._cleanup.enter_context(opening)
        except (OSError, WebSocketException) as error:
            raise ToolError(f"cannot connect to {self.url}: {error}") from None

    def _exchange(self, frame: bytes | None) -> dict[Any, Any]:
        try:
            if frame is not None:
                self.socket.send(frame)
            reply = self.socket.recv(self.seconds)
            if isinstance(reply, str):
                raise ToolError(f"{self.url} answered with an error: {reply[-1000:]}")
            return unpack(reply)
        except ConnectionClosed:
            raise Dropped(f"{self.url} closed the connection") from None
        except TimeoutError:
            raise ToolError(f"{self.url} gave no answer in {self.seconds:g} s") from None
        except BadFrame as error:
            raise ToolError(f"{self.url} sent a bad answer: {error}") from None

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class OpenpiClient(Client):
    """The server speaks first, with its `metadata`."""

    def _connect(self) -> None:
        super()._connect()
        self.metadata = self._exchange(None)

    def reset(self) -> None:
        self.socket.send(pack({"reset": True}, as_openpi))

    def infer(self, observation: dict[str, Any]) -> dict[Any, Any]:
        return self._exchange(pack(observation, as_openpi))


class XPolicyLabClient(Client):
    """Has the `call` of XPolicyLab's `model_client`. As that does, it sends a dropped request once more."""

    def __init__(self, url: str, seconds: float = 120.0, generation: int = 2) -> None:
        self._generation = generation
        self._evaluation = uuid.uuid4().hex
        self._step = 0
        self._kept: Any = None
        super().__init__(url, seconds)

    def _connect(self) -> None:
        super()._connect()
        self._send("hello", {}, str(uuid.uuid4()))

    def call(self, func_name: str, obs: Any = None) -> Any:
        if func_name in ("reset", "trial_end"):
            self._step = 0
            return find(self._request(func_name, {"trial_id": self._evaluation, **(obs or {})}), "result")
        if self._generation == 2:
            result = find(self._request("call", {"func_name": func_name, "obs": obs}), "result")
        elif func_name.startswith("update_obs"):
            self._kept = obs
            result = None
        elif func_name == "get_action":
            result = self._infer(self._kept)
        else:
            result = [self._infer(each) for each in self._kept]
        self._step += func_name.startswith("get_action")
        return result

    def _infer(self, observation: Any) -> Any:
        return find(self._request("infer", {"observation": observation}), "actions")

    def _request(self, kind: str, payload: dict[str, Any]) -> Any:
        name = str(uuid.uuid4())
        try:
            return self._send(kind, payload, name)
        except Dropped:
            self._connect()
            return self._send(kind, payload, name if self._generation == 2 else str(uuid.uuid4()))

    def _send(self, kind: str, payload: dict[str, Any], name: str) -> Any:
        trial = self._evaluation
        reply = self._exchange(
            Envelope(kind, name, trial, None, trial, None, self._step, None, payload).encode()
        )
        if reply.get("message_type") == "error":
            raise ToolError(f"{self.url} answered with an error: {find(reply, 'payload', 'message')}"[:2000])
        if reply.get("message_id") != name:
            raise ToolError(f"{self.url} answered another request; does it speak XPolicyLab's protocol?")
        return reply.get("payload")
