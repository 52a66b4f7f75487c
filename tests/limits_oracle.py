"""Measures the commands that a robot was sent against its limits.

It reads the plain `Body` and `Cell`, imports nothing of pyrua, and has its own kinematics, distances and
dynamics. Distances are exact, because its keep-outs are balls and its surfaces are planes.
"""

import itertools

import numpy as np

G = 9.81


def matrix(pose):
    x, y, z, w = np.divide(pose.quat_xyzw, np.linalg.norm(pose.quat_xyzw))
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), pose.position[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), pose.position[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), pose.position[2]],
            [0, 0, 0, 1],
        ]
    )


def moved(kind, axis, values):
    """Rodrigues' turn about an axis, or a slide along it (n, 4, 4)."""
    poses, axis = np.tile(np.eye(4), (len(values), 1, 1)), np.array(axis, float)
    if kind == "prismatic":
        poses[:, :3, 3] = np.outer(values, axis)
    else:
        c, s = np.cos(values)[:, None, None], np.sin(values)[:, None, None]
        poses[:, :3, :3] = c * np.eye(3) + s * np.cross(np.eye(3), axis) + (1 - c) * np.outer(axis, axis)
    return poses


def frames(body, q):
    """The base in the world, and each link in the world, for measured positions (n, size)."""
    values = dict(zip(body.space.names, q.T, strict=True))
    for hand in (arm.hand for arm in body.arms if arm.hand):
        for index, (joint, table) in enumerate(hand.joints.items()):
            opening = values[hand.channels[index % len(hand.channels)]] * len(hand.channels)
            values[joint] = np.interp(opening, hand.openings, table)
    base = np.tile(np.eye(4), (len(q), 1, 1))
    if body.base:
        x, y, yaw = (values[name] for name in body.base.channels)
        base = moved("revolute", (0, 0, 1), yaw)
        base[:, 0, 3], base[:, 1, 3] = x, y
    links = {body.links[0].name: base}
    for joint in body.joints:
        if joint.mimic and joint.name not in values and joint.mimic.joint in values:
            values[joint.name] = values[joint.mimic.joint] * joint.mimic.multiplier + joint.mimic.offset
        pose = (links[joint.parent].reshape(-1, 4) @ matrix(joint.origin)).reshape(-1, 4, 4)
        if joint.kind != "fixed" and joint.name in values:
            pose = pose @ moved(joint.kind, joint.axis, values[joint.name])
        links[joint.child] = pose
    return base, links


def ball_distance(shape, point):
    """From a shape's surface to points (n, 3) in its own frame."""
    half, (x, y, z) = np.divide(shape.size, 2), np.abs(point).T
    if shape.kind == "box":
        return np.linalg.norm(np.maximum(np.abs(point) - half, 0), axis=1)
    if shape.kind == "cylinder":
        return np.hypot(np.maximum(np.hypot(x, y) - half[0], 0), np.maximum(z - half[2], 0))
    return np.hypot(np.hypot(x, y), np.maximum(z - half[2], 0)) - half[0]


def depth_below_centre(shape, up):
    half, (x, y, z) = np.divide(shape.size, 2), np.abs(up).T
    if shape.kind == "box":
        return np.abs(up) @ half
    return z * half[2] + half[0] * (np.hypot(x, y) if shape.kind == "cylinder" else 1)


def clearances(body, cell, links):
    """The least distance to a keep-out, and how far any link sinks below where it may be on the table."""
    fingers = {name for arm in body.arms if arm.hand for name in arm.hand.fingers}
    fingers |= {joint.child for joint in body.joints if any(joint.name in arm.digits for arm in body.arms)}
    for joint in body.joints:
        fingers |= {joint.child} if joint.parent in fingers else set()
    nearest, sunk = np.inf, -np.inf
    for link in body.links:
        pose = links[link.name]
        seen = [
            np.einsum("nij,ni->nj", pose[:, :3, :3], b.pose.position - pose[:, :3, 3]) for b in cell.keep_outs
        ]
        for shape in link.shapes:
            own = matrix(shape.pose)
            for ball, point in zip(cell.keep_outs, seen, strict=True):
                distance = ball_distance(shape, (point - own[:3, 3]) @ own[:3, :3]).min()
                nearest = min(nearest, distance - ball.size[0] / 2)
            lowest = pose[:, 2] @ own[:, 3] - depth_below_centre(shape, pose[:, 2, :3] @ own[:3, :3])
            floor = min(
                cell.table_z - 0.004 * (link.name in fingers), lowest[0]
            )  # a base stands in the table
            sunk = max(sunk, floor - lowest.min())
    return nearest, sunk


def balance(body, cell, base, links, wheels, period):
    """How far the centre of mass, and the zero-moment point, stay inside anticlockwise `wheels` (k, 2)."""
    masses = [link.mass for link in body.links]
    points = [links[link.name] @ (*link.center_of_mass.position, 1) for link in body.links]
    points = np.array(points + [links[arm.tool_link] @ (*arm.tool.position, 1) for arm in body.arms])[..., :3]
    pull = np.diff(points, 2, axis=1) / period**2 + (0, 0, G)
    points, base = points[:, 1:-1], base[1:-1]
    moments = points[..., :2] * pull[..., 2:] - (points[..., 2:] - cell.table_z) * pull[..., :2]
    rooms = []
    for held in itertools.product((0, cell.payload), repeat=len(body.arms)):
        mass = np.array([*masses, *held])
        centre = np.tensordot(mass, points[..., :2], 1) / mass.sum()
        zero_moment = np.tensordot(mass, moments, 1) / np.tensordot(mass, pull[..., 2:], 1)
        seen = np.einsum("nij,kni->knj", base[:, :2, :2], np.array([centre, zero_moment]) - base[:, :2, 3])
        for start, (x, y) in zip(wheels, np.roll(wheels, -1, axis=0) - wheels, strict=True):
            rooms.append(((seen - start) @ (-y, x) / np.hypot(x, y)).min(axis=1))
    return np.min(rooms, axis=0)


def rates(body, cell, commands, period):
    """The greatest share of a speed limit, and of an acceleration limit."""
    rated = {joint.name: joint.velocity or np.inf for joint in body.joints}
    hands = {name: arm.hand for arm in body.arms if arm.hand for name in arm.hand.channels}
    speeds, accelerations = [], []
    for channel, sent in zip(body.space.channels, commands.T, strict=True):
        velocity = sent if channel.kind == "velocity" else np.diff(sent) / period
        if channel.kind == "effort":
            continue
        if channel.name in hands:
            most = hands[channel.name].speed, np.inf
        elif channel.kind == "velocity":
            own = cell.base_turn_speed if channel.unit == "rad/s" else cell.base_speed
            most = min(channel.max, own or np.inf), cell.base_acceleration * channel.max / body.base.limits[0]
        else:
            scale = cell.tool_speed / cell.joint_speed if channel.unit == "m" else 1
            most = min(cell.joint_speed * scale, rated[channel.name]), cell.joint_acceleration * scale
        speeds.append(np.abs(velocity).max() / most[0])
        accelerations.append(np.abs(np.diff(velocity)).max() / period / most[1])
    if body.base and cell.base_speed:
        forward, left = (commands[:, body.space.names.index(name)] for name in body.base.channels[:2])
        speeds.append(np.hypot(forward, left).max() / cell.base_speed)
    return max(speeds), max(accelerations)


def measure(body, cell, commands, positions, period, wheels=None):
    """By limit, how far it was passed at worst: a share of a rate, or else metres or radians."""
    low, high = np.array([(each.min, each.max) for each in body.space.channels], float).T
    base, links = frames(body, positions)
    tools = np.array([links[arm.tool_link] @ (*arm.tool.position, 1) for arm in body.arms])
    tools = np.einsum("nij,ani->anj", base[:, :3, :3], tools[..., :3] - base[:, :3, 3])
    speed, acceleration = rates(body, cell, commands, period)
    nearest, sunk = clearances(body, cell, links)
    excess = {
        "position": np.nanmax(np.fmax(low - commands, commands - high)),
        "speed": speed - 1,
        "acceleration": acceleration - 1,
        "tool speed": np.linalg.norm(np.diff(tools, axis=1), axis=2).max() / period / cell.tool_speed - 1,
        "box": np.maximum(cell.box_min - tools, tools - cell.box_max).max(),
        "keep-out": -nearest,
        "table": sunk,
    }
    if body.base:
        standing, moving = balance(body, cell, base, links, np.array(wheels), period)
        excess |= {"centre of mass": 0.02 - standing, "zero-moment point": 0.005 - moving}
    return excess
