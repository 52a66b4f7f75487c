"""Stands a robot in its cell: margins, work area, home, box and cameras, each resting on the one before."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from attrs import evolve

from pyrua.body.compile import assemble
from pyrua.body.description import Description
from pyrua.body.scaffold.area import ReachableArea, find_area, spots, trimmed, with_grippers
from pyrua.body.scaffold.choices import Choices, ImportReport, rounded, some
from pyrua.body.scaffold.home import find_home
from pyrua.body.scaffold.model import MakerModel
from pyrua.body.scaffold.overlaps import find_margins, room
from pyrua.body.scaffold.reach import Reach
from pyrua.body.scaffold.stance import TABLE_EDGE, facing, reach_box, trunk, work_heights
from pyrua.body.scaffold.tree import Tree
from pyrua.body.scaffold.views import find_cameras
from pyrua.body.urdf import Urdf
from pyrua.errors import PyruaError, unknown
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.pairs import TABLE
from pyrua.motion.transforms import Array, vec3
from pyrua.specs import Area, Cell, Margin

EASY_TILT = 0.4  # radians from straight down, up to which picks succeed as often
KEYFRAME_SLACK = 0.01  # by which a keyframe may pass a limit, and be moved onto it
CHOSEN_OVERLAP = 0.01  # a home that the author gave is refused if links overlap by more


def placed(
    draft: Description,
    urdf: Urdf,
    model: MakerModel,
    meshes: Mapping[str, Array],
    choices: Choices,
    report: ImportReport,
) -> Description:
    tree = model.tree
    collider = _collider(draft, urdf)
    _check_home(collider.kinematics, choices.home)
    draft = evolve(draft, margins=draft.margins + tuple(find_margins(collider, tree, meshes, report)))
    posed = _keyframe(draft, _collider(draft, urdf), model.keyframes, choices, report)
    draft = evolve(draft, home=draft.home | posed | choices.home)
    draft = _at_work(draft, _collider(draft, urdf), tree, posed | choices.home, choices, report)
    draft = _clear_at_home(draft, _collider(draft, urdf), choices, report)
    collider = _collider(draft, urdf)
    area = draft.cell.work_area
    floor = draft.cell.table_z
    cameras = find_cameras(collider, area, choices.cameras, model.cameras, report)
    home = ", ".join(f"{name} {value:g}" for name, value in draft.home.items() if value)
    report.guessed += [
        f"pairs of links that may overlap: {len(draft.margins)}",
        f"home: {home or 'all at 0'}",
        f"work area: {area.size[0]:g} x {area.size[1]:g} m around {rounded(area.center)}",
        f"{'floor' if draft.base else 'table'}: at z = {floor:g}",
        "cameras: "
        + ", ".join(f"{each.name} on {each.link}" if each.link else each.name for each in cameras),
    ]
    return evolve(
        draft, cell=Cell(*reach_box(collider.kinematics, floor), area, floor), cameras=tuple(cameras)
    )


def _collider(draft: Description, urdf: Urdf) -> Collider:
    return Collider(Kinematics(assemble("", None, draft.spec(Path()), urdf)), draft.cell)


def _check_home(kinematics: Kinematics, home: Mapping[str, float]) -> None:
    for index, (name, value) in zip(kinematics.body.space.indices(list(home)), home.items(), strict=True):
        if not (low := kinematics.lower[index]) <= value <= (high := kinematics.upper[index]):
            raise ValueError(f"the home of {name}, {value:g}, is outside its limits, {low:g} to {high:g}")


def _keyframe(
    draft: Description,
    collider: Collider,
    keyframes: Mapping[str, Mapping[str, float]],
    choices: Choices,
    report: ImportReport,
) -> dict[str, float]:
    """The home that the file's keyframe gives, unless the gate would refuse it."""
    name = choices.keyframe or "home"
    if name not in keyframes:
        if choices.keyframe not in (None, "none"):
            raise unknown("keyframe", name, [*keyframes, "none"])
        return {}
    kinematics = collider.kinematics
    given = {joint: value for joint, value in keyframes[name].items() if joint in draft.home}
    wanted = kinematics.with_values(kinematics.body.home, given)
    q = np.clip(wanted, kinematics.lower, kinematics.upper)
    gaps = room(collider, q[None])[0]
    if np.abs(q - wanted).max() > KEYFRAME_SLACK:
        fault = f"{kinematics.body.space.names[np.abs(q - wanted).argmax()]} is past its limit"
    elif gaps.min(initial=0) < 0:
        fault = " meets ".join(collider.names[part] for part in collider.pairs.parts[gaps.argmin()])
    else:
        report.guessed.append(f"the home is the keyframe {name}; --keyframe none has one found instead")
        return {joint: float(q[kinematics.body.space.names.index(joint)]) for joint in given}
    if choices.keyframe:
        raise PyruaError(f"the keyframe {name} cannot be the home: {fault} there")
    report.warnings.append(f"the keyframe {name} is not the home, since {fault} there")
    return {}


def _at_work(
    draft: Description,
    collider: Collider,
    tree: Tree,
    fixed: Mapping[str, float],
    choices: Choices,
    report: ImportReport,
) -> Description:
    """With its work area, and its arms at home over that but for the `fixed` joints."""
    body = collider.kinematics.body
    if not body.arms:
        area = choices.work_area or Area(vec3(np.round((tree.span, 0, draft.cell.table_z), 3)), (0.3, 0.4))
        return evolve(draft, cell=evolve(draft.cell, work_area=area))
    reaches = [Reach(collider, arm, np.array(body.home)) for arm in body.arms]
    ahead = facing(reaches, posed=set(body.arms[0].joints) <= set(fixed))
    found = _chosen(choices.work_area, reaches) if choices.work_area else find_area(collider, reaches, ahead)
    place = found or ReachableArea(_in_front(collider, reaches, ahead), None, [])
    q = find_home(collider, reaches, place, ahead, fixed)
    area = place.area
    if found is None:
        report.warnings.append("the tools cover no rectangle on a table; --work-area and --table-z give one")
    else:
        smaller, share = trimmed(place, q)
        area = choices.work_area or smaller
        _report_reach(place, share < 1 or smaller != area, len(with_grippers(reaches)), report)
    home = {name: float(q[body.space.names.index(name)]) + 0.0 for name in draft.home}
    return evolve(draft, home=home, cell=evolve(draft.cell, work_area=area))


def _chosen(area: Area, reaches: list[Reach]) -> ReachableArea:
    """An area that the author gave, with the arms that cover most of it."""
    workers = with_grippers(reaches)
    counts = [each.covers(spots(area) + np.array((0, 0, each.lifts(0)[0])), 0).sum() for each in workers]
    return ReachableArea(
        area, 0.0, [each for each, n in zip(workers, counts, strict=True) if n == max(counts)]
    )


def _report_reach(place: ReachableArea, detours: bool, arms: int, report: ImportReport) -> None:
    if detours:
        report.warnings.append(
            "no straight line leads from home to part of the work area; try --home, --keyframe or --work-area"
        )
    if (place.tilt is None or place.tilt > EASY_TILT) and place.workers[0].arm.hand:
        report.warnings.append(
            "the tool cannot point down over the work area, so picks may fail; "
            "a lower table (--table-z) or another --work-area may suit it"
        )
    if len(place.workers) < arms:
        report.guessed.append(f"only {place.workers[0].arm.name} covers all of the work area")


def _in_front(collider: Collider, reaches: list[Reach], ahead: Array) -> Area:
    """A work area for arms that cover none, far enough off for a table to stand there."""
    body = collider.kinematics.body
    length = reaches[0].length
    middle = np.mean([each.shoulder[:2] for each in reaches], axis=0)
    width = round(min(0.5 * length, 0.4), 2)
    height = work_heights(collider, reaches)[0]
    points = np.mgrid[-3:4, -3:4, 0:1].reshape(3, -1).T * (0.75 * width, width, 0) / 6
    for share in np.arange(0.6, 2, 0.1):
        center = np.round((*(middle + share * length * ahead), height), 3)
        if (
            collider.distances(body.home, center + points, trunk(body, reaches), TABLE_EDGE).min()
            >= TABLE_EDGE
        ):
            break
    return Area(vec3(center), (0.75 * width, width))


def _clear_at_home(
    draft: Description, collider: Collider, choices: Choices, report: ImportReport
) -> Description:
    """Widens the margins of what still overlaps at home, and lowers a table that was only guessed."""
    margins = {frozenset(each.links): each for each in draft.margins}
    overlaps = []
    sunk = 0.0
    depths = -room(collider, np.array([collider.kinematics.body.home]))[0]
    for pair, depth, floor in zip(collider.pairs.parts, depths, collider.pairs.floors, strict=True):
        a, b = (collider.names[part] for part in sorted(pair))
        if depth <= 0:
            continue
        chosen = depth > CHOSEN_OVERLAP and _moved(collider, choices.home, a, b)
        if chosen or (b == TABLE and choices.table_z is not None):
            raise PyruaError(
                f"at home, {a} is {depth * 1000:.0f} mm into {b}; try --home, --table-z or --ignore"
            )
        if b == TABLE:
            sunk = max(sunk, depth + 0.01)
        else:
            margins[frozenset((a, b))] = Margin((a, b), round(float(depth - floor) + 0.002, 4))
            overlaps.append(f"{a} with {b}")
    if overlaps:
        report.estimates.append(f"links that overlap at home are taken not to touch there: {some(overlaps)}")
    if sunk:
        report.estimates.append(f"the table was lowered by {sunk:.3f} m, to clear the robot at home")
    cell = evolve(draft.cell, table_z=round(float(draft.cell.table_z - sunk), 3))
    return evolve(draft, margins=tuple(margins.values()), cell=cell)


def _moved(collider: Collider, joints: Mapping[str, float], a: str, b: str) -> bool:
    """Whether one of the joints moves one part against the other."""
    kinematics = collider.kinematics
    carried = (kinematics.carried_by(joint) for joint in joints)
    return any((kinematics.links.get(a) in links) != (kinematics.links.get(b) in links) for links in carried)
