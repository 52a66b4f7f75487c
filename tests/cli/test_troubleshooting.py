"""The troubleshooting page quotes messages that pyrua really gives."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_each_quoted_message_is_in_the_source():
    page = (ROOT / "docs/troubleshooting.md").read_text().partition("## Installing")[2]
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    quoted = [text for cell in cells for text in re.findall("`(.*?)`", cell)]
    files = [*ROOT.glob("pyrua/**/*.py"), *ROOT.glob("plugins/*/pyrua_*/**/*.py")]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_bytes())))
    strings = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    assert quoted and [text for text in quoted if text not in strings] == []
