"""XPolicyLab's protocol, in both generations: the first sends `infer`, and the second `call`.

Episodes and replies are kept outside the connection, so a client that reconnects loses nothing.
"""

import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
from websockets import ConnectionClosed
from websockets.sync.server import ServerConnection

from pyrua.bridge.hosted import Bridge
from pyrua.bridge.model import PolicyModel, environment_of
from pyrua.bridge.wire import BadFrame, as_xpolicylab, find, pack, unpack

KEPT_REPLIES = 256
MAX_QUEUED = 8  # requests of one connection
MAX_ID = 1000
REPLIES = {
    "hello": "hello_ack",
    "prepare_case": "prepare_case_ack",
    "reset": "reset_result",
    "call": "call_result",
    "infer": "infer_result",
    "trial_end": "trial_end_ack",
    "heartbeat": "heartbeat_ack",
}


class Envelope(msgspec.Struct):
    message_type: str
    message_id: str
    evaluation_id: str
    action_case_id: str | None = None
    trial_id: str | None = None
    repeat_index: int | None = None
    step: int = 0
    sent_at: str | None = None
    payload: dict[Any, Any] | None = None

    def encode(self) -> bytes:
        stamp = {"sent_at": datetime.now(UTC).isoformat()}
        return pack(msgspec.structs.asdict(self) | stamp, as_xpolicylab)

    def reply(self, kind: str, **payload: Any) -> bytes:
        return msgspec.structs.replace(self, message_type=kind, payload=payload).encode()

    def error(self, code: str, message: object) -> bytes:
        return self.reply("error", code=code, message=str(message)[:2000], details={})


class XPolicyLabServer:
    """Answers each connection that it is called with."""

    def __init__(self, bridge: Bridge) -> None:
        self._model = PolicyModel(bridge)
        self._instance = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._replies: OrderedDict[str, tuple[str, Future[bytes]]] = OrderedDict()
        self._inferred: dict[int, tuple[uuid.UUID, int]] = {}  # by environment: connection and step
        self._evaluation: str | None = None

    def __call__(self, connection: ServerConnection) -> None:
        """Requests are answered in order by a worker, so that a heartbeat need not wait behind one."""
        room = threading.Semaphore(MAX_QUEUED)

        def answer(request: Envelope) -> None:
            with suppress(ConnectionClosed):
                connection.send(self._once(request, connection.id))
            room.release()

        with ThreadPoolExecutor(1) as worker:
            for frame in connection:
                request = self._read(frame, connection) if isinstance(frame, bytes) else None
                if request is None:
                    continue
                if request.message_type == "close":
                    if request.evaluation_id == self._evaluation:
                        self._model.close()
                    return
                if request.message_type == "heartbeat":
                    connection.send(self._once(request, connection.id))
                else:
                    room.acquire()
                    worker.submit(answer, request)

    def _read(self, frame: bytes, connection: ServerConnection) -> Envelope | None:
        """A frame that is no request is answered with an error if its id can be read, and else ignored."""
        message = None
        try:
            request = msgspec.convert(message := unpack(frame), Envelope)
            if len(request.message_id) + len(request.evaluation_id) + len(request.trial_id or "") > MAX_ID:
                raise BadFrame(f"its ids have over {MAX_ID} characters")
            return request
        except (BadFrame, msgspec.ValidationError) as error:
            rest = getattr(error, "rest", None) or message
            name = find(rest, "message_id")
            evaluation = find(rest, "evaluation_id")
            if isinstance(name, str):
                refused = Envelope("", name, evaluation if isinstance(evaluation, str) else "")
                connection.send(refused.error("invalid_frame", error))
            return None

    def _once(self, request: Envelope, connection: uuid.UUID) -> bytes:
        """Duplicate request ids get the first reply, once it is ready."""
        mine: Future[bytes] = Future()
        with self._lock:
            kind, reply = self._replies.setdefault(request.message_id, (request.message_type, mine))
            if len(self._replies) > KEPT_REPLIES:
                self._replies.popitem(last=False)
        if kind != request.message_type:
            return request.error("invalid_frame", f"this message_id was already used for {kind}")
        if reply is mine:
            mine.set_result(self._reply(request, connection))
        return reply.result()

    def _reply(self, request: Envelope, connection: uuid.UUID) -> bytes:
        kind = request.message_type
        began = time.monotonic()
        if kind not in REPLIES:
            code = "unknown_message_type" if kind in (*REPLIES.values(), "error") else "invalid_frame"
            return request.error(code, f"{kind!r} is not a request; these are: {', '.join(REPLIES)}, close")
        try:
            payload = self._perform(request, request.payload or {}, connection)
        except ValueError as error:
            return request.error("invalid_frame", error)
        except Exception as error:
            code = f"{kind}_failed" if kind in ("infer", "reset", "call") else "internal"
            return request.error(code, f"{type(error).__name__}: {error}")
        if kind in ("infer", "call"):
            payload["latency_ms"] = (time.monotonic() - began) * 1000
        return request.reply(REPLIES[kind], **payload)

    def _perform(self, request: Envelope, payload: dict[Any, Any], connection: uuid.UUID) -> dict[str, Any]:
        model = self._model
        kind = request.message_type
        if kind == "hello":
            return {"ok": True, "server": "pyrua", "server_instance_id": self._instance}
        if kind in ("heartbeat", "prepare_case"):
            return {"ok": True}
        if kind == "reset" or self._evaluation is None:
            self._evaluation = request.evaluation_id
            self._inferred = {}
            model.reset()
        if request.evaluation_id != self._evaluation:
            raise ValueError("another evaluation has reset this server since; give each client its own")
        if kind == "trial_end":
            model.on_trial_end(payload)
        elif kind == "infer":
            # The first generation resends under a new id, so a repeat is known by its step.
            environment = environment_of(observation := payload.get("observation"))
            before, step = self._inferred.get(environment, (connection, None))
            model.update_obs(observation, again=before != connection and step == request.step)
            self._inferred[environment] = connection, request.step
            return {"actions": model.get_action_batch([environment])[0]}
        elif (
            kind == "call"
            and (result := self._call(payload.get("func_name"), payload.get("obs"))) is not None
        ):
            return {"ok": True, "result": result}
        return {"ok": True}

    def _call(self, name: Any, obs: Any) -> Any:
        model = self._model
        methods: dict[str, Callable[[Any], Any]] = {
            "update_obs": model.update_obs,
            "update_obs_batch": model.update_obs_batch,
            "get_action": lambda _: model.get_action(),
            "get_action_batch": model.get_action_batch,
        }
        if not isinstance(name, str) or name not in methods:
            raise ValueError(f"func_name must be one of: {', '.join(methods)}")
        return methods[name](obs)
