"""A node's help: its docstring, ports and metrics."""

import html
import re

from kernelflow.node.base import Node
from kernelflow_gui.editing.library import paragraphs
from kernelflow_gui.theme import current_theme


def _with_code(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text))


def help_markup(node: type[Node]) -> str:
    parts = [
        f"<p style='margin: 0 0 8px 0'>{_with_code(text)}</p>" for text in paragraphs(node)[1:]
    ]
    lists = {
        "Inputs": {name: port.description for name, port in node.inputs.items()},
        "Outputs": {name: port.description for name, port in node.outputs.items()},
        "Metrics": node.metrics,
    }
    muted = f"color: {current_theme().muted}"
    for heading, entries in lists.items():
        if entries:
            parts.append(f"<p style='margin: 8px 0 3px 0; font-weight: 600'>{heading}</p>")
        parts.extend(
            f"<p style='margin: 0 0 4px 0'>{html.escape(name)}&nbsp; "
            f"<span style='{muted}'>{_with_code(meaning)}</span></p>"
            for name, meaning in entries.items()
        )
    return "".join(parts)
