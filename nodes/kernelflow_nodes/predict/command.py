"""`kernelflow predict`. Every command loads this module, so the rest is loaded when called."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kernelflow.cli import Status
from kernelflow.cli.arguments import Quiet, assigned_values, invalid_call
from kernelflow.cli.terminal import complain, not_written, say
from kernelflow.errors import NodeError, counted


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")],
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A table's file, or a pattern such as 'new/*.csv'."),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="The suffix picks the format."),
    ],
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Append each class's probability.")
    ] = False,
    decision_values: Annotated[
        bool, typer.Option("--decision-values", help="Append each class's score.")
    ] = False,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A setting of the file's reader, such as decimal=, or sheet=May. Repeatable.",
        ),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write the rows of DATA with a model's predictions. CSV and Parquet may exceed the memory."""
    from rich.console import Console
    from rich.progress import Progress

    from kernelflow_nodes.predict.file_prediction import FilePrediction
    from kernelflow_nodes.predict.predictor import Predictor

    predictor = Predictor(probabilities=probabilities, decision_values=decision_values)
    try:
        job = FilePrediction.of(model, data, assigned_values(assignments), predictor, output)
    except NodeError as error:
        raise invalid_call(str(error)) from error
    is_silent = quiet or not sys.stderr.isatty()
    try:
        with Progress(console=Console(stderr=True), transient=True, disable=is_silent) as bar:
            task = bar.add_task("Predicting", total=1)
            job.run(lambda share: bar.update(task, completed=share))
    except NodeError as error:
        complain("error", f"{error} {output} was not written.")
        raise typer.Exit(Status.NODE_FAILED) from error
    except OSError as error:
        raise not_written(output, error) from error
    finally:
        for warning in job.warnings():
            complain("warning", warning)
    say(f"Wrote {counted(job.rows, 'row')} to {output}.")
