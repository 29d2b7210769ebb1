"""`kernelflow import`. Every command loads this module, so the importer is loaded when called."""

from pathlib import Path
from typing import Annotated

import typer

from kernelflow.cli.terminal import say


def import_knime(
    source: Annotated[
        Path, typer.Argument(metavar="X.knwf", help="A KNIME workflow: its archive or its folder.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="Where to write it, with its data."),
    ],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Use DIR although it is not empty, replacing files.")
    ] = False,
) -> None:
    """Convert a KNIME workflow to DIR/workflow.yaml."""
    from kernelflow_nodes.knime.importer import import_workflow

    report = import_workflow(source, output, overwrite=overwrite)
    say(str(report))
    say(f"Wrote {report.workflow}.", bold=True)
