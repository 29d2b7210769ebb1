"""Putting the commands together, ours and those of other packages."""

import functools
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from kernelflow.cli import Status, browsing, running
from kernelflow.cli.terminal import complain, prepare_streams, say
from kernelflow.errors import WorkflowError
from kernelflow.registry import COMMAND_GROUP, installed


def build_app() -> typer.Typer:
    prepare_streams()
    app = typer.Typer(
        help="Visual workflows for support vector machines and kernel methods.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_common_options)
    on_workflows = (running.run, running.inspect, running.validate, running.report)
    for own in (*on_workflows, browsing.nodes, browsing.schema, browsing.examples):
        app.command()(_reporting_problems(own))
    for point in installed().select(group=COMMAND_GROUP):
        try:
            app.command(point.name)(_reporting_problems(point.load()))
        except Exception as error:
            complain("warning", f"The command '{point.name}' cannot be loaded: {error}.")
    return app


def _show_version(asked: bool) -> None:
    if asked:
        say(f"kernelflow {version('kernelflow')}")
        raise typer.Exit


def _common_options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _with_home(argument: object) -> object:
    """Windows' shells leave the ~ in a path for the program to fill in."""
    if isinstance(argument, Path) and argument.parts[:1] == ("~",):
        return argument.expanduser()
    return argument


def _reporting_problems(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        try:
            command(**{name: _with_home(value) for name, value in arguments.items()})
        except WorkflowError as error:
            for problem in error.problems:
                complain("error", str(problem), problem.cause if arguments.get("debug") else None)
            raise typer.Exit(Status.INVALID) from error

    return wrapped
