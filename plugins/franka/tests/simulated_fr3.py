"""Runs franka-sim on loopback, in that package's own environment. Each line on stdin is one request."""

import json
import logging
import sys
import threading
import time

from franka_sim import FrankaSimServer

COMMUNICATION_VIOLATION, USER_STOPPED, IDLE = 25, 5, 1

logging.disable(logging.ERROR)
server = FrankaSimServer(host="127.0.0.1")
threading.Thread(target=server.start, daemon=True).start()
hand = server.gripper_server.backend
while not (server.physics_sim.running and server.gripper_server.running):
    time.sleep(0.05)

for line in sys.stdin:
    match line.split():
        case ["object", width]:
            hand.set_object_width(float(width) or None)
        case ["reflex"]:
            server._abort_with_error(COMMUNICATION_VIOLATION, "as asked")
        case ["mode", mode]:
            state = server.robot_state.state
            state["robot_mode"] = type(state["robot_mode"])(USER_STOPPED if mode == "stopped" else IDLE)
    print(json.dumps([*map(float, server.physics_sim.get_robot_state()["q"]), hand.width]), flush=True)
