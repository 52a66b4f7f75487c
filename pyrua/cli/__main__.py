"""`python -m pyrua.cli`."""

from pyrua.cli import main

main()
