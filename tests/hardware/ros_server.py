"""A stand-in for rosbridge_server. It holds every message to ROS 2 Humble's own definitions."""

import json
import threading
import time
from contextlib import contextmanager, suppress

from rosbags.typesys import Stores, get_typestore
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

DEFINITIONS = get_typestore(Stores.ROS2_HUMBLE).fielddefs
PERIOD = 0.02


def misfits(value, kind):
    """What rosbridge would refuse in a message. Fields may be left out."""
    if kind not in DEFINITIONS:
        return
    fields = dict(DEFINITIONS[kind][1])
    for name, each in value.items():
        if name not in fields:
            yield f"{kind} has no {name}"
            continue
        form, detail = fields[name]
        many = form.name in ("ARRAY", "SEQUENCE")
        form, detail = detail[0] if many else (form, detail)
        if many and detail[0] == "uint8":  # base64
            continue
        for item in each if many else [each]:
            if form.name == "NAME":
                yield from misfits(item, detail)
            elif not isinstance(item, {"s": str, "f": float | int | None}.get(detail[0][0], int)):
                yield f"{kind}.{name} is {item!r}"


class Ros:
    """`topics` gives each topic's type, and a function for its messages of one period.

    `listeners` gives a type and a function that takes a message. `actions` gives a type and a function from
    a goal to its status and result. As in rosbridge, a message or a goal that reaches nobody gets no answer.
    """

    def __init__(self, topics, listeners=None, step=lambda: None):
        self.topics = topics
        self.listeners = listeners or {}
        self.step = step
        self.actions = {}
        self.distro = "humble"
        self.largest = 10**7  # characters; a longer message goes in fragments
        self.silent = set()
        self.heard = []
        self.problems = []
        self._clients = {}

    def subscribed(self, topic):
        return any(topic in each for each in list(self._clients.values()))

    def cut(self):
        for client in list(self._clients):
            client.close()

    @contextmanager
    def serving(self):
        with serve(self._talk, "127.0.0.1", 0) as server:
            self._running = True
            for work in server.serve_forever, self._publish:
                threading.Thread(target=work, daemon=True).start()
            try:
                yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
            finally:
                self._running = False
        assert not self.problems

    def _talk(self, client):
        subscribed, advertised = self._clients.setdefault(client, set()), {}
        with suppress(ConnectionClosed):
            for operation in map(json.loads, client):
                op, topic = operation["op"], operation.get("topic")
                if op == "subscribe" and self.topics.get(topic, [None])[0] == operation["type"]:
                    subscribed.add(topic)
                elif op == "advertise":
                    advertised[topic] = operation["type"]
                elif op == "send_action_goal":
                    self._act(client, operation)
                    self.problems += ["an action would hold up this client's topics"] * bool(advertised)
                elif op == "call_service":
                    values = self._rosapi(operation["service"], **operation["args"])
                    response = {"op": "service_response", "id": operation["id"], "result": True}
                    client.send(json.dumps(response | {"values": values}))
                elif op == "publish" and topic in self.listeners:
                    kind, listen = self.listeners[topic]
                    self.problems += [
                        *misfits(operation["msg"], kind),
                        *[topic] * (advertised.get(topic) != kind),
                    ]
                    self.heard.append(topic)
                    listen(operation["msg"])
        del self._clients[client]

    def _rosapi(self, service, topic=None):
        return {
            "/rosapi/subscribers": {"subscribers": ["/controller"] * (topic in self.listeners)},
            "/rosapi/topic_type": {"type": self.listeners.get(topic, [""])[0]},
            "/rosapi/action_servers": {"action_servers": list(self.actions)},
            "/rosapi/get_ros_version": {"version": 2, "distro": self.distro},
        }[service]

    def _act(self, client, operation):
        kind, perform = self.actions.get(operation["action"], (None, None))
        if kind == operation["action_type"]:
            status, values = perform(operation["args"])
            result = {"op": "action_result", "status": status, "values": values, "result": status != 0}
            client.send(json.dumps(result))

    def _send(self, client, text):
        if len(text) <= self.largest:
            return client.send(text)
        fragment = {
            "op": "fragment",
            "id": str(time.monotonic()),
            "total": (len(text) - 1) / self.largest + 1,
        }
        for number, start in enumerate(range(0, len(text), self.largest)):
            client.send(json.dumps(fragment | {"num": number, "data": text[start : start + self.largest]}))

    def _publish(self):
        while self._running:
            self.step()
            for client, subscribed in list(self._clients.items()):
                for topic in subscribed - self.silent:
                    kind, messages = self.topics[topic]
                    for message in messages():
                        self.problems += misfits(message, kind)
                        with suppress(ConnectionClosed):
                            self._send(client, json.dumps({"op": "publish", "topic": topic, "msg": message}))
            time.sleep(PERIOD)
