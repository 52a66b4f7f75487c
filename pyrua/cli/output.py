"""How commands report: text for a person, or under `--json` one value on stdout and the rest on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pyrua.errors import exit_status


def report(value: Any, text: str, as_json: bool) -> None:
    if as_json:
        import msgspec

        text = msgspec.json.encode(value, enc_hook=str).decode()
    print(text if as_json else printable(text), flush=True)


def say(text: str) -> None:
    """Prints a line of progress, or a note, on stderr."""
    print(printable(text), file=sys.stderr, flush=True)


def fail(error: BaseException, as_json: bool) -> int:
    say(f"error: {error}")
    if as_json:
        report({"error": str(error)}, "", True)
    return exit_status(error)


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that an agent's words cannot steer the terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """A function of (done, total) that shows a bar on a terminal, and a line for each quarter elsewhere."""
    if not sys.stderr.isatty():

        def lines(done: int, total: int) -> None:
            if done == 1 or 4 * done // total > 4 * (done - 1) // total:
                say(f"{title}: {done} of {total}")

        yield lines
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
