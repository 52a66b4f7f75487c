"""`python -m pyrua.client FILE ARGUMENTS` runs a tool as a command. `tools/_launch.py` starts it."""

import sys

from pyrua._util.startup import brief_process

if __name__ == "__main__":
    brief_process()
    from pyrua.client.script import main

    sys.exit(main(sys.argv[1], sys.argv[2:]))
