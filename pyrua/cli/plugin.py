"""`pyrua plugin`: make a plugin from a URDF or MJCF, and check one."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pyrua.cli.options import Json, Variant
from pyrua.cli.output import report, say

app = typer.Typer(
    help="Make a robot's plugin from its URDF or MJCF, and check a plugin.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The robot's name.")]
Many = list[str] | None
Files = list[Path] | None  # so that a repeated option is refused, not overwritten


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@app.command()
def new(
    name: Name,
    urdf: Annotated[Files, _option("FILE", "A URDF or xacro file. Xacro is code, and is run.")] = None,
    mjcf: Annotated[Files, _option("FILE", "A MuJoCo model, in place of --urdf.")] = None,
    hand: Annotated[Files, _option("FILE", "A gripper's own URDF, xacro or MJCF, for each flange.")] = None,
    hand_offset: Annotated[str | None, _option("X,Y,Z[,R,P,Y]", "The hand's pose on the flange.")] = None,
    hand_arg: Annotated[Many, _option("NAME:=VALUE", "An argument of the hand's xacro.")] = None,
    out: Annotated[Path | None, _option("DIR", "A new or empty folder. Default: ./pyrua-NAME.")] = None,
    xacro: Annotated[Many, typer.Argument(metavar="[name:=value ...]", help="Xacro's arguments.")] = None,
    package: Annotated[Many, _option("NAME=DIR", "Where a ROS package is.")] = None,
    mesh_scale: Annotated[str | None, _option("FACTOR", "Scales every mesh; 1 changes none.")] = None,
    arm: Annotated[Many, _option("NAME=FIRST,LAST", "An arm, by its first and last joints.")] = None,
    gripper: Annotated[str | None, _option("JOINT,...", "The joints that drive grippers, or none.")] = None,
    tool: Annotated[Many, _option("LINK=X,Y,Z[,R,P,Y]", "An arm's tool frame, in a link.")] = None,
    torso: Annotated[str | None, _option("JOINT,...", "The torso's joints, or none.")] = None,
    base: Annotated[str | None, _option("KIND", "none, differential or holonomic.")] = None,
    home: Annotated[Many, _option("JOINT=VALUE", "A joint's home position.")] = None,
    keyframe: Annotated[str | None, _option("NAME", "The MJCF keyframe that is the home, or none.")] = None,
    limits: Annotated[Many, _option("JOINT=LOW,HIGH", "A joint's limits.")] = None,
    rating: Annotated[Many, _option("JOINT=SPEED,EFFORT", "A joint's most speed and effort.")] = None,
    motor: Annotated[Many, _option("JOINT=SIGN,OFFSET", "URDF position = sign * motor's + offset.")] = None,
    shapes: Annotated[int, typer.Option(min=1, max=16, help="The most collision shapes for a link.")] = 5,
    ignore: Annotated[Many, _option("LINK,LINK", "Two links that never count as colliding.")] = None,
    camera: Annotated[Many, _option("NAME=LINK", "A camera at an optical frame.")] = None,
    table_z: Annotated[str | None, _option("HEIGHT", "The table's or the floor's height.")] = None,
    work_area: Annotated[str | None, _option("X,Y,Z,DX,DY", "Its centre and size.")] = None,
    json: Json = False,
) -> None:
    """Write a plugin that pip installs. Options take the place of guesses; those with = may be repeated."""
    from pyrua.body.scaffold import options as parse
    from pyrua.body.scaffold.choices import Choices
    from pyrua.body.scaffold.model import robot_file
    from pyrua.body.scaffold.package import install_command, new_plugin, package_of

    def number(option: str, text: str | None) -> float | None:
        return None if text is None else parse.numbers(option, text, 1)[0]

    if hand and len(hand) > 1:
        raise ValueError("give --hand once: that hand is mounted on every arm")
    choices = Choices(
        hand=hand[0] if hand else None,
        hand_xacro=parse.named("--hand-arg", hand_arg, ":="),
        hand_offset=None if hand_offset is None else parse.pose("--hand-offset", hand_offset),
        keyframe=keyframe,
        xacro=parse.named("xacro", xacro, ":="),
        packages=parse.folders(package),
        mesh_scale=number("--mesh-scale", mesh_scale),
        limits=parse.pairs("--limits", limits),
        ratings=parse.pairs("--rating", rating),
        arms={key: parse.names(joints) for key, joints in parse.named("--arm", arm).items()},
        torso=None if torso is None else parse.names(torso),
        base=base,
        grippers=None if gripper is None else parse.names(gripper),
        tools=parse.poses("--tool", tool),
        shapes=shapes,
        ignore=parse.link_pairs(ignore),
        table_z=number("--table-z", table_z),
        work_area=None if work_area is None else parse.area(work_area),
        home={key: parse.numbers("--home", text, 1)[0] for key, text in parse.named("--home", home).items()},
        cameras=parse.named("--camera", camera),
        motors=parse.motors(motor),
    )
    out = (out or Path(f"pyrua-{name}")).resolve()
    found = new_plugin(name, robot_file(urdf or (), mjcf or ()), out, choices, say)
    lists = {"guessed": found.guessed, "repaired": found.repaired}
    lists |= {"warnings": found.warnings, "estimates": found.estimates}
    titles = {"estimates": "Estimates, which the operator must accept before hardware arms"}
    lines = []
    for key in filter(lists.get, lists):
        lines += [f"{titles.get(key, key.capitalize())}:", *(f"  {line}" for line in lists[key])]
    guesses = out / package_of(name) / "robot.toml"
    lines += [f"Correct the guesses in {guesses}. Next:", f"  {install_command(out)}"]
    lines += [f"  pyrua plugin check {name} --tasks"]
    report(
        {"name": name, "path": out, "guesses": guesses, "install": install_command(out), **lists},
        "\n".join(lines),
        json,
    )


@app.command()
def check(
    name: Name,
    variant: Variant = None,
    backend: Annotated[
        str | None, _option("NAME", "Check this backend too. It connects to the robot.")
    ] = None,
    cell: Annotated[Path | None, _option("FILE", "The cell file for that backend.")] = None,
    arm: Annotated[bool, typer.Option("--arm", help="Let it move each joint by 5 degrees each way.")] = False,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="With --arm, take each joint through its whole range too.")
    ] = False,
    accept_estimates: Annotated[
        bool, typer.Option("--accept-estimates", help="Arm although the model holds guesses.")
    ] = False,
    tasks: Annotated[
        bool, typer.Option("--tasks", help="Also pick and place in a few simulated scenes.")
    ] = False,
    json: Json = False,
) -> None:
    """Check hooks, model, IK, manual, prompt and simulation. Hardware moves only with --arm."""
    from attrs import evolve

    from pyrua.cli.output import printable
    from pyrua.errors import PyruaError, unknown
    from pyrua.evaluator.configure import configure, make_backend
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter
    from pyrua.testing import Finding, backend_findings, findings
    from pyrua.testing.tasks import task_findings

    adapter = get_adapter(name, variant)
    found = list[Finding]()
    if sweep and not arm:
        raise ValueError("--sweep moves the robot, so it needs --arm")
    backend = backend or ("hardware" if cell else "sim")
    if backend != "sim":
        if backend not in adapter.backends:
            raise unknown(f"{name} backend", backend, adapter.backends)
        settings = Settings("", name, variant, backend=backend, cell=str(cell) if cell else None)
        config = configure(settings, adapter)
        if arm and config.body.estimates and not accept_estimates:
            guesses = "; ".join(config.body.estimates)
            raise PyruaError(
                f"the gate would rely on guesses: {guesses}. Correct them, or --accept-estimates"
            )
    elif arm or cell:
        raise ValueError("--arm and --cell are for a robot's backend, such as --backend hardware")

    def show(finding: Finding) -> None:
        found.append(finding)
        say(str(finding)) if json else print(printable(str(finding)), flush=True)

    def failures() -> int:
        return sum(finding.status == "failed" for finding in found)

    for finding in findings(adapter):
        show(finding)
    if tasks and not failures():
        for finding in task_findings(adapter):
            show(finding)
    if backend != "sim" and not failures():
        make_backend(settings, adapter, config)  # claims its device until this command ends
        for finding in backend_findings(adapter.backend(backend), config, arm, sweep=sweep):
            show(evolve(finding, check=f"{backend}, {finding.check}"))
    summary = f"{name}: {failures()} of {len(found)} checks failed." if failures() else f"{name} passes."
    if backend != "sim" and not arm:
        summary += " No command was sent: clear the space around the robot, and give --arm."
    report({"name": name, "passed": not failures(), "checks": found}, summary, json)
    raise typer.Exit(bool(failures()))
