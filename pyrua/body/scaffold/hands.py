"""Finds the gripper at the end of an arm, measures its opening, and sets the tool frame."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve, frozen

from pyrua.body.scaffold.limbs import says
from pyrua.body.scaffold.tree import Poses, Tree, rest
from pyrua.motion.transforms import Array, apply, inverse, to_pose, transform, unit
from pyrua.specs import Hand, Mimic, Pose

PAD = 0.012  # the length of a fingertip, over which the opening is measured
LEAST_STROKE = 0.008
FORCES = (10.0, 40.0)
TOOL_WORDS = "tcp|tool|ee|eef|flange|grasp|effector|attachment"


@frozen(eq=False)
class FoundGripper:
    """A hand that was measured. `tool` is in the wrist's link, and `closed` has the links in the tool frame.

    `geared` are mimics that the URDF lacks.
    """

    kind: str
    hand: Hand
    tool: Array
    closed: Poses
    geared: dict[str, Mimic]


class Wrist:
    """All that an arm's last joint carries, in the frame of its child. `clouds` are links' points."""

    def __init__(self, tree: Tree, joint: str, clouds: Mapping[str, Array]) -> None:
        self.tree = tree
        self.joint = joint
        self.link = tree.moving[joint].child
        self.clouds = {link: clouds[link] for link in tree.carried(joint) if link in clouds}
        self.palm = [link for link in tree.rigid(joint) if link in clouds]

    def poses(self, positions: Mapping[str, float]) -> Poses:
        world = self.tree.poses(positions)
        back = inverse(world[self.link])
        return {link: back @ world[link] for link in self.tree.carried(self.joint)}

    def points(self, links: Sequence[str], poses: Poses) -> Array:
        found = (apply(poses[link], self.clouds[link]) for link in links if link in self.clouds)
        return np.vstack([np.zeros((0, 3)), *found])

    def snapped(self, way: Array, link: str, across: Array | None = None) -> Array:
        """The joint's axis or an axis of a link, if one is near a direction that is square to `across`."""
        across = np.zeros(3) if across is None else across
        way = unit(way - way @ across * across)
        axes = np.vstack([self.tree.moving[self.joint].axis, self.poses({})[link][:3, :3].T])
        likeness = np.abs(axes @ way) * (np.abs(axes @ across) < 0.05) + np.array([0.1, 0, 0, 0])
        best = axes[np.argmax(likeness)]
        best = best - best @ across * across
        return unit(best * np.sign(best @ way)) if likeness.max() > 0.8 else way

    def bare_tool(self, named: Sequence[str] | None = None) -> tuple[str, Pose]:
        """The tool frame of an arm with no gripper: at the furthest of the `named` links, or else at its tip.

        By default those are the links that are named like a tool frame.
        """
        tree = self.tree
        poses = self.poses({})
        if named is None:
            named = [link for link in tree.rigid(self.joint) if says(TOOL_WORDS, link)]
        link = max(
            named[::-1], key=lambda each: np.linalg.norm(poses[each][:3, 3]).round(4), default=self.link
        )
        ends = np.vstack([self.points(list(self.clouds), poses), *(pose[:3, 3] for pose in poses.values())])
        way = (ends.min(axis=0) + ends.max(axis=0)) / 2
        axis = np.array(tree.moving[self.joint].axis)
        if np.linalg.norm(np.cross(way, axis)) < 0.02:  # a flange: outward is away from the joint before
            before = tree.pivot(tree.path(self.joint)[-2:][0])
            inward = apply(inverse(tree.rest[self.link]), before) @ axis
            way = axis * (np.sign(way @ axis - inward) or 1)
        z = self.snapped(way, link)
        own = poses[link][:3, :3].T
        y = self.snapped(own[1] if abs(own[1] @ z) < 0.7 else own[2], link, z)
        palm = np.vstack(
            [self.points(self.palm, poses), *(poses[each][:3, 3] for each in tree.rigid(self.joint))]
        )
        origin = poses[link][:3, 3] if named else z * max((palm @ z).max(), 0)
        return link, to_pose(
            inverse(poses[link]) @ transform(origin, np.column_stack([np.cross(y, z), y, z]))
        )

    def gripper(self, drivers: Sequence[str] | None = None) -> FoundGripper | None:
        """The gripper that one joint drives, or one for each of two or three fingers. More are dexterous."""
        tree = self.tree
        own = tree.independent(tree.after(self.joint))
        drivers = [joint for joint in own if (self.swings(joint) if drivers is None else joint in drivers)]
        paired = [joint for joint in drivers if len(self._branches([joint])) > 1]
        if len(paired) == 1 and len(drivers) <= 3:
            drivers = paired
        apart = not any(other in tree.after(joint) for joint in drivers for other in drivers)
        if len(drivers) == 3 and apart and len(set(map(self._range, drivers))) == 1:
            return self._best(drivers[0], [dict.fromkeys(drivers[1:], Mimic(drivers[0]))])
        if len(drivers) == 2 and apart:
            return self._best(drivers[0], [{drivers[1]: mimic} for mimic in self._mirrors(*drivers)])
        return self._best(drivers[0], [{}]) if len(drivers) == 1 else None

    def jaw_space(self, drivers: Sequence[str] | None = None) -> tuple[float, float]:
        """How far the palm is behind the fingertips, at most 1 m, and the stroke; or -1 and 0."""
        if not (gripper := self.gripper(drivers)):
            return -1.0, 0.0
        points = self.points([link for link in self.palm if link not in gripper.hand.fingers], gripper.closed)
        between = (np.abs(points[:, :2]) < (PAD, gripper.hand.openings[-1] / 2)).all(axis=1)
        return -float(points[between, 2].max(initial=-1.0)), float(np.ptp(gripper.hand.openings))

    def _best(self, driver: str, gearings: list[dict[str, Mimic]]) -> FoundGripper | None:
        found = filter(None, (self._measured(driver, geared) for geared in gearings))
        return max(found, key=lambda each: each.hand.openings[-1] - each.hand.openings[0], default=None)

    def _range(self, name: str) -> tuple[float, float]:
        """A joint's limits. A finger that has none, or a whole turn, is tried near 0."""
        joint = self.tree.moving[name]
        if joint.lower is None or joint.upper is None or joint.upper - joint.lower > 6:
            return -0.6, 0.6
        return joint.lower, joint.upper

    def _mirrors(self, first: str, second: str) -> list[Mimic]:
        (a, b), (c, d) = self._range(first), self._range(second)
        ratio = (d - c) / (b - a)
        return [Mimic(first, ratio, c - ratio * a), Mimic(first, -ratio, d + ratio * a)]

    def _family(self, drivers: Sequence[str]) -> list[str]:
        leaders = {
            name: joint.mimic.joint if joint.mimic else name for name, joint in self.tree.moving.items()
        }
        return [name for name in self.tree.after(self.joint) if leaders[name] in drivers]

    def _tops(self, drivers: Sequence[str]) -> list[str]:
        """The first joint of each finger. A lone slider that carries several fingers is not one itself."""
        family = self._family(drivers)
        depths = {joint: len(set(self.tree.path(joint)) & set(family)) for joint in family}
        tops, carried = ([joint for joint in family if depths[joint] == depth] for depth in (1, 2))
        slider = len(tops) == 1 and self.tree.moving[tops[0]].kind == "prismatic"
        return carried if slider and len(carried) > 1 else tops

    def _branches(self, drivers: Sequence[str]) -> list[list[str]]:
        """The links with points that the drivers move, finger by finger."""
        tops = self._tops(drivers)
        branches = ([link for link in self.tree.carried(top) if link in self.clouds] for top in tops)
        return list(filter(None, branches))

    def swings(self, joint: str) -> bool:
        """Whether a joint takes parts anywhere, unlike a motor's horn, which spins where it is."""
        ends = [self.poses({joint: value}) for value in self._range(joint)]
        middles = [
            [self.points(links, poses).mean(axis=0) for poses in ends] for links in self._branches([joint])
        ]
        size = max(
            (
                np.ptp(self.clouds[link], axis=0).max()
                for link in self.tree.carried(joint)
                if link in self.clouds
            ),
            default=0,
        )
        return any(np.linalg.norm(a - b) > max(0.004, 0.07 * size) for a, b in middles)

    def _measured(self, driver: str, geared: dict[str, Mimic]) -> FoundGripper | None:
        def at(value: float) -> Poses:
            return self.poses(
                {driver: value} | {j: m.multiplier * value + m.offset for j, m in geared.items()}
            )

        joint = self.tree.moving[driver]
        values = np.linspace(*self._range(driver), 41)
        sweep = [at(value) for value in values]
        branches = self._branches([driver, *geared])
        if not branches:
            return None
        if driver in self.tree.path(first := self._tops([driver, *geared])[0]):
            joint = evolve(self.tree.moving[first], lower=joint.lower, upper=joint.upper, effort=joint.effort)
        single = len(branches) == 1
        near = int(np.clip(np.argmin(np.abs(values - rest(joint))), 2, 38))
        moving = [link for links in branches for link in links]
        mount = self.tree.moving[self._family([driver])[0]].parent
        mount = mount if mount in self.tree.rigid(self.joint) else self.link
        before = sweep[near - 2]
        after = sweep[near + 2]
        shifts = np.array([(self.points(b, after) - self.points(b, before)).mean(axis=0) for b in branches])
        axis = sweep[near][joint.child][:3, :3] @ joint.axis
        ahead = self.points(self.palm if single and self.palm else moving, sweep[near]).mean(axis=0)
        z = self.snapped(ahead, mount, axis if len(branches) <= 2 else None)
        y = self.snapped(np.linalg.svd(shifts - np.outer(shifts @ z, z))[2][0], mount, z)
        turn = np.column_stack([np.cross(y, z), y, z])
        turn *= (1, 1, 1) if y @ (1, 2, 4) > 0 else (-1, -1, 1)
        ways = {link: shift @ y for links, shift in zip(branches, shifts, strict=True) for link in links}
        sides = [[link for link in ways if sign * ways[link] > 0] for sign in (1, -1)]
        sides = [moving, self.palm] if single else sides
        if not all(sides):
            return None

        seen = [[self.points(side, poses) @ turn for side in sides] for poses in sweep]
        pads = [[side[side[:, 2] > side[:, 2].max() - PAD] for side in each] for each in seen]
        gaps = np.array([(a[:, 1].min() - b[:, 1].max(), b[:, 1].min() - a[:, 1].max()) for a, b in pads])
        bases = [self.points(side, sweep[near]) @ turn for side in sides]
        upper = np.median(bases[0][:, 1]) > np.median(bases[1][:, 1])
        if joint.kind == "prismatic":
            upper = gaps[:, 0].max() > gaps[:, 1].max()
        elif single:
            upper = (sweep[near][joint.child][:3, 3] @ turn)[1] > pads[near][1][:, 1].mean()
        table = _stroke(values, gaps[:, 0 if upper else 1], joint.kind == "prismatic")
        if table is None:
            return None
        openings, positions = table
        closed = at(positions[0])
        a, b = (self.points(side, closed) @ turn for side in sides)
        tip = min(a[:, 2].max(), b[:, 2].max())
        length = np.ptp(a[:, 2])
        if single and (abs(a[:, 2].max() - b[:, 2].max()) > 0.3 * length or openings[0] > 0.2 * length):
            return None
        a, b = (side[side[:, 2] > tip - PAD] for side in ((a, b) if upper else (b, a)))
        middle = (min(a[:, 0].min(), b[:, 0].min()) + max(a[:, 0].max(), b[:, 0].max())) / 2
        tool = transform(turn @ (middle, (a[:, 1].min() + b[:, 1].max()) / 2, tip), turn)
        closed = {link: inverse(tool) @ pose for link, pose in closed.items()}
        fingers = [link for side in sides for link in side if self.points([link], closed)[:, 2].max() > -PAD]
        lever = abs((openings[-1] - openings[0]) / (positions[-1] - positions[0]))
        force = round(float(np.clip((joint.effort or 0) / lever, *FORCES)))
        hand = Hand(("gripper",), openings, {driver: positions}, tuple(fingers))
        kind = {
            (True, "revolute"): "one hinged jaw",
            (True, "prismatic"): "one sliding finger",
            (False, "prismatic"): "two sliding fingers",
        }.get(
            (single, joint.kind),
            "a linkage" if len(self._family([driver, *geared])) > 2 else "two hinged jaws",
        )
        return FoundGripper(kind, evolve(hand, force=float(force)), tool, closed, geared)


def _stroke(values: Array, gaps: Array, straight: bool) -> tuple[tuple[float, ...], tuple[float, ...]] | None:
    """Openings and the joint's positions: from where the fingers meet, for as long as they part briskly."""
    runs = []
    for positions, widths in (values, gaps), (values[::-1], gaps[::-1]):
        steps = np.diff(widths)
        brisk = (steps > 0.35 * np.median(np.abs(steps))) & (widths[1:] > 0)
        brisk &= steps < 0.3 * np.ptp(widths)  # a jump is another part of the jaw coming to the front
        edges = np.flatnonzero(np.diff(np.r_[False, brisk, False])).reshape(-1, 2)
        runs += [(widths[start : end + 1], positions[start : end + 1]) for start, end in edges]
    runs = [run for run in runs if run[0][-1] - max(run[0][0], 0) > LEAST_STROKE]
    if not runs:
        return None
    widths, positions = max(runs, key=lambda run: run[0][-1] - 3 * max(run[0][0], 0))
    openings = np.linspace(max(widths[0], 0), widths[-1], 2 if straight else 7)
    table = np.interp(openings, widths, positions)
    table = np.clip(table.round(5), values[0], values[-1])
    openings[0] *= openings[0] > 0.001
    return tuple(openings.round(4).tolist()), tuple(table.tolist())
