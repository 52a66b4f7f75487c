"""A client of rosbridge, which carries ROS 2 topics as JSON over a WebSocket. No ROS is needed here."""

import itertools
import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Annotated, Any

from msgspec import Meta

from pyrua.errors import PyruaError
from pyrua.hardware.process import Diagnosis

INSTALL = "install pyrua-sdk[rosbridge]"
JOINT_STATE = "sensor_msgs/msg/JointState"
FIRST_MESSAGE = 10.0  # seconds; ROS takes a while to match a new subscriber
SERVICE_WAIT = 3.0  # seconds
LARGEST_MESSAGE = 2**26
MOST_UNFINISHED = 8  # messages whose fragments are still coming

Url = Annotated[str, Meta(pattern=r"^wss?://\S+\Z")]
Topic = Annotated[str, Meta(pattern=r"^/[\w/]+\Z")]
Message = dict[str, Any]


class RosbridgeClient:
    """Keeps each topic's newest message. One older than `timeout` seconds is refused."""

    def __init__(self, url: str, timeout: float) -> None:
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        self.label = f"rosbridge at {url}"
        self._timeout = timeout
        self._failures = OSError, WebSocketException
        try:
            self._cleanup = ExitStack()
            opening = connect(url, proxy=None, max_size=LARGEST_MESSAGE, compression=None, close_timeout=1)
            self._socket = self._cleanup.enter_context(opening)
        except self._failures as error:
            raise PyruaError(
                f"{self.label} does not answer ({error}); start rosbridge_server on the robot"
            ) from None
        self._newest: dict[str, tuple[float, Message]] = {}
        self._listeners: dict[str, Callable[[Message], None]] = {}
        self._fragments: dict[Any, dict[int, str]] = {}
        self._responses: SimpleQueue[Message] = SimpleQueue()
        self._results: SimpleQueue[Message] = SimpleQueue()
        self._calls = itertools.count()
        self._broken: str | None = None
        threading.Thread(target=self._receive, daemon=True).start()

    def listen(self, topic: str, kind: str, listener: Callable[[Message], None] | None = None) -> None:
        """Subscribes to a topic that may stay silent."""
        if listener:
            self._listeners[topic] = listener
        self.send({"op": "subscribe", "topic": topic, "type": kind, "queue_length": 1})

    def subscribe(self, topic: str, kind: str, listener: Callable[[Message], None] | None = None) -> None:
        """Returns once a message has come. `listener` is told of each, in another thread."""
        self.listen(topic, kind, listener)
        deadline = time.monotonic() + FIRST_MESSAGE
        while topic not in self._newest:
            if self._broken or time.monotonic() > deadline:
                cure = "check the topic's name, and start rosbridge_server after the robot's drivers"
                raise PyruaError(self._broken or f"{self.label} has no message on {topic}; {cure}")
            time.sleep(0.01)

    def stamped(self, topic: str) -> tuple[float, Message]:
        """The newest message, however old, and when it came."""
        return self._newest[topic]

    def newest(self, topic: str) -> Message:
        arrived, message = self._newest[topic]
        self.require_fresh(topic, arrived)
        return message

    def require_fresh(self, what: str, arrived: float) -> None:
        if self._broken:
            raise PyruaError(self._broken)
        if (age := time.monotonic() - arrived) > self._timeout:
            raise PyruaError(
                f"{self.label} has said nothing of {what} for {age:.1f} s: the link or a driver is down"
            )

    def advertise(self, topic: str, kind: str) -> None:
        self.send({"op": "advertise", "topic": topic, "type": kind, "queue_size": 1})

    def publish(self, topic: str, message: Message) -> None:
        self.send({"op": "publish", "topic": topic, "msg": message})

    def call(self, service: str, **arguments: Any) -> Message | None:
        """A service's response, or None if it fails or nobody serves it."""
        number = str(next(self._calls))
        self.send({"op": "call_service", "id": number, "service": service, "args": arguments})
        with suppress(Empty):
            while (response := self._responses.get(timeout=SERVICE_WAIT)).get("id") != number:
                pass
            return dict(response["values"]) if response["result"] else None
        return None

    def send_goal(self, action: str, kind: str, goal: Message) -> None:
        """rosbridge may take nothing else from this client until the action has ended."""
        number = str(next(self._calls))
        self.send(
            {"op": "send_action_goal", "id": number, "action": action, "action_type": kind, "args": goal}
        )

    def results(self) -> Iterator[Message]:
        """The `action_result` operations that have come since the last call."""
        if self._broken:
            raise PyruaError(self._broken)
        while not self._results.empty():
            yield self._results.get()

    def send(self, operation: Message) -> None:
        try:
            self._socket.send(json.dumps(operation))
        except self._failures:
            raise PyruaError(f"the link to {self.label} is cut") from None

    def close(self) -> None:
        self._cleanup.close()

    def _receive(self) -> None:
        try:
            with suppress(*self._failures):
                for text in self._socket:
                    self._take(json.loads(text))
            self._broken = f"the link to {self.label} is cut"
        except (ValueError, LookupError, TypeError) as error:
            self._broken = f"{self.label} sent a message that cannot be used: {error!r}"

    def _take(self, operation: Message) -> None:
        if operation["op"] == "publish":
            if listener := self._listeners.get(operation["topic"]):
                listener(operation["msg"])
            self._newest[operation["topic"]] = time.monotonic(), operation["msg"]
        elif operation["op"] == "fragment":
            self._assemble(operation)
        elif operation["op"] == "service_response":
            self._responses.put(operation)
        elif operation["op"] == "action_result":
            self._results.put(operation)
        elif operation["op"] == "status" and operation.get("level") == "error":
            self._broken = f"{self.label} reports an error: {operation.get('msg')}"

    def _assemble(self, fragment: Message) -> None:
        """rosbridge splits what is over its `max_message_size`. Its `total` may have a fraction."""
        total = int(fragment["total"])
        if (total - 1) * len(fragment["data"]) > LARGEST_MESSAGE:
            raise ValueError(f"it has over {LARGEST_MESSAGE} characters")
        parts = self._fragments.setdefault(fragment["id"], {})
        parts[fragment["num"]] = fragment["data"]
        if len(parts) >= total:
            del self._fragments[fragment["id"]]
            self._take(json.loads("".join(parts[number] for number in range(total))))
        elif len(self._fragments) > MOST_UNFINISHED:
            del self._fragments[next(iter(self._fragments))]


def examine_subscribers(bridge: RosbridgeClient, topics: Iterable[str]) -> Iterator[Diagnosis]:
    """rosbridge takes messages for any topic, and says nothing if nobody hears them."""
    for topic in topics:
        if (answer := bridge.call("/rosapi/subscribers", topic=topic)) is None:
            fix = "start rosbridge from its launch file, which starts rosapi too"
            yield Diagnosis("topics", "warning", "not checked, since rosapi does not answer", fix)
            return
        if nodes := answer["subscribers"]:
            yield Diagnosis(topic, "ok", f"heard by {', '.join(nodes)}")
        else:
            fix = "correct its name, or start its controller"
            yield Diagnosis(topic, "failed", "nothing subscribes to it", fix)
