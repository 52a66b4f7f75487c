"""Learned primitives, as a plugin like any other: SAM for `segment` and `locate`, and `vla_act`.

Each is there only if `learned.toml` under PYRUA_HOME sets it up. A later plugin replaces one by giving a
service or a tool of the same name.
"""

from pathlib import Path

from pyrua.hookspecs import Service, hookimpl

TOOLS = Path(__file__).with_name("tools")


@hookimpl
def pyrua_services(robot: str) -> dict[str, Service]:
    from pyrua_learned.settings import read_settings

    settings = read_settings()
    services = dict[str, Service]()
    if settings.sam:
        from pyrua_learned.sam import Segmenter

        services["sam"] = Segmenter(settings.sam)
    if robot in settings.vla:
        from pyrua_learned.vla import RemotePolicy

        services["vla"] = RemotePolicy(settings.vla[robot])
    return services


@hookimpl
def pyrua_tools() -> list[Path]:
    return [TOOLS / "vla_act.py"]
