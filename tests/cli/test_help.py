"""`pyrua --help`."""

import re

import typer

from pyrua.cli import build


def test_every_command_is_listed_once_under_a_heading_and_no_summary_is_cut(cli):
    text = cli("--help").stdout
    listed = re.findall(r"^  ([a-z]+) ", text, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(build()).commands)
    assert text.index("Run a robot:") < text.index("  stop ") < text.index("Give it to an agent:")
    assert "..." not in text.partition("Options:")[2]
