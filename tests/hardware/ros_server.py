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
            elif not isinstance(item, {"s": str, "f": float | int}.get(detail[0][0], int)):
                yield f"{kind}.{name} is {item!r}"


class Ros:
    """`topics` gives each topic's type, and a function for its messages of one period.

    `listeners` gives a type and a function that takes a message. `goals` are those of actions.
    """

    def __init__(self, topics, listeners=None, step=lambda: None):
        self.topics, self.listeners, self.step = topics, listeners or {}, step
        self.silent, self.heard, self.goals, self.problems, self._clients = set(), [], [], [], {}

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
                    self.goals.append(operation)
                    self.problems += ["an action would hold up this client's topics"] * bool(advertised)
                elif op == "publish":
                    kind, listen = self.listeners[topic]
                    self.problems += [
                        *misfits(operation["msg"], kind),
                        *[topic] * (advertised.get(topic) != kind),
                    ]
                    self.heard.append(topic)
                    listen(operation["msg"])
        del self._clients[client]

    def _publish(self):
        while self._running:
            self.step()
            for client, subscribed in list(self._clients.items()):
                for topic in subscribed - self.silent:
                    kind, messages = self.topics[topic]
                    for message in messages():
                        self.problems += misfits(message, kind)
                        with suppress(ConnectionClosed):
                            client.send(json.dumps({"op": "publish", "topic": topic, "msg": message}))
            time.sleep(PERIOD)
