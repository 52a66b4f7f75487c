"""Sphinx settings. `_ext/pyrua_reference.py` writes the reference and the robots' pages from the code."""

import sys
from importlib.metadata import version as installed
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "_ext"))

project = "pyrua"
release = installed("pyrua-sdk")
extensions = ["myst_parser", "pyrua_reference"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3
html_theme = "furo"
html_title = "pyrua"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["wrap.css"]
