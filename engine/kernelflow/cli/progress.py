"""A run as the terminal sees it: progress on standard error, and Ctrl-C to cancel."""

import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kernelflow.caching.cache import Cache
from kernelflow.caching.disk_cache import DiskCache
from kernelflow.cli.terminal import complain, visible, write_line
from kernelflow.planning.plan import Plan
from kernelflow.running.cluster import spreader_for
from kernelflow.running.events import (
    Event,
    Finished,
    Listener,
    Notified,
    Printed,
    Progressed,
    Started,
)
from kernelflow.running.results import RunResult
from kernelflow.running.runner import run_plan

# In a log there is no bar to redraw, so a slow node reports on a new line this often.
LOG_SECONDS = 2


def run_in_terminal(
    plan: Plan,
    targets: Iterable[str] | None = None,
    *,
    quiet: bool = False,
    cache_folder: Path | None = None,
    scheduler: str | None = None,
) -> RunResult:
    cancel, disk = threading.Event(), DiskCache(cache_folder) if cache_folder else None
    display = _silence if quiet else _bars if sys.stderr.isatty() else _log
    with (
        spreader_for(scheduler) as spread,
        display(max(map(len, plan.steps), default=0)) as listener,
    ):
        previous = signal.signal(signal.SIGINT, lambda *_: cancel.set())
        try:
            result = run_plan(
                plan,
                targets,
                cache=Cache(disk=disk),
                cancel=cancel,
                listener=_with_prints(listener),
                spread=spread,
            )
        finally:
            signal.signal(signal.SIGINT, previous)
    if disk and disk.complaint:
        complain("warning", disk.complaint)
    return result


def _with_prints(display: Listener) -> Listener:
    """A script's prints go to standard error, each line once it is whole, and with its node."""
    shown: dict[str, int] = {}

    def show(name: str, text: str) -> None:
        new, shown[name] = text[shown.get(name, 0) :], len(text)
        for line in new.removesuffix("\n").split("\n") if new else ():
            _write_above_bars(visible(f"{name} | {line.expandtabs()}"))

    def listener(event: Event) -> None:
        if isinstance(event, Printed):
            show(event.step.id, event.text[: event.text.rfind("\n") + 1])
            return
        if isinstance(event, Finished):
            show(event.step.id, event.result.printed)
        display(event)

    return listener


def _write_above_bars(line: str) -> None:
    if sys.stderr.isatty():
        print(line, file=sys.stderr)  # While bars show, rich stands in for this stream.
    else:
        write_line(line, err=True)


@contextmanager
def _silence(width: int) -> Iterator[Listener]:
    yield lambda _: None


def _outcome(event: Finished, width: int) -> str:
    result = event.result
    seconds = f" {result.seconds:6.2f} s" if result.seconds else ""
    return visible(f"{event.step.id:<{width}}  {result.state:<9}{seconds}".rstrip())


@contextmanager
def _log(width: int) -> Iterator[Listener]:
    last_line: dict[str, float] = {}

    def listener(event: Event) -> None:
        name = event.step.id
        match event:
            case Progressed() if time.monotonic() - last_line[name] < LOG_SECONDS:
                return
            case Progressed():
                write_line(visible(f"{name:<{width}}  {event.fraction:.0%}"), err=True)
            case Notified():
                write_line(visible(f"{name:<{width}}  {event.text}"), err=True)
            case Finished():
                write_line(_outcome(event, width), err=True)
        last_line[name] = time.monotonic()

    yield listener


@contextmanager
def _bars(width: int) -> Iterator[Listener]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    tasks: dict[str, TaskID] = {}

    def listener(event: Event) -> None:
        name = event.step.id
        match event:
            case Started():
                tasks[name] = bars.add_task(visible(f"{name:<{width}} "), total=None)
            case Progressed():
                bars.update(tasks[name], total=1, completed=event.fraction)
            case Notified():
                console.print(visible(f"{name:<{width}}  {event.text}"), style="yellow")
            case Finished():
                if name in tasks:
                    bars.update(tasks[name], visible=False)
                console.print(_outcome(event, width), style="dim")

    with Progress(*columns, console=console, transient=True) as bars:
        yield listener
