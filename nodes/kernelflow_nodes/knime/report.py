"""What an import did with each node, in words."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kernelflow.errors import counted, listing

_WIDTH = 100
_INDENT = " " * 6


@dataclass(frozen=True)
class Outcome:
    """What became of one KNIME node."""

    id: str
    # The types of our nodes that stand for it. A placeholder has none.
    types: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    is_frozen: bool = False
    is_held: bool = False
    score: str | None = None
    # The nodes before it whose notes say why its score may differ.
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Report:
    name: str
    workflow: Path
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def headline(self) -> str:
        placeholders = [one for one in self.outcomes if not one.types]
        mapped = len(self.outcomes) - len(placeholders)
        text = f"Mapped {mapped:,} of {counted(len(self.outcomes), 'node')}."
        if placeholders:
            frozen = sum(one.is_frozen for one in placeholders)
            with_data = f", {frozen:,} with frozen data" if frozen else ""
            text += f" {counted(len(placeholders), 'placeholder')}{with_data}."
        if held := sum(one.is_held for one in self.outcomes):
            text += f" In all, {counted(held, 'node')} will be skipped."
        return text

    def __str__(self) -> str:
        mapped = [one for one in self.outcomes if one.types]
        sections = {
            "Mapped": [line for one in mapped for line in _mapped(one)],
            "Not mapped, and kept as placeholders": list(self._placeholders()),
            "KNIME's stored scores": [line for one in self.outcomes for line in _scored(one)],
        }
        blocks = ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([f"Import of {self.name}", *blocks, self.headline])

    def _placeholders(self) -> Iterator[str]:
        for one in self.outcomes:
            if not one.types:
                yield from _indented((f"{one.id}: {one.notes[0]}",), first="  ")
                yield from _indented(one.notes[1:])


def _mapped(outcome: Outcome) -> Iterator[str]:
    skipped = "  (skipped)" * outcome.is_held
    yield f"  {outcome.id} → {' + '.join(dict.fromkeys(outcome.types))}{skipped}"
    yield from _indented(outcome.notes)


def _scored(outcome: Outcome) -> Iterator[str]:
    if outcome.score:
        yield f"  {outcome.id}: {outcome.score}{'  (skipped here)' * outcome.is_held}"
        if outcome.doubts and not outcome.is_held:
            yield from _indented((f"To compare it, see the notes on {listing(outcome.doubts)}.",))


def _indented(notes: tuple[str, ...], first: str = _INDENT) -> Iterator[str]:
    for note in notes:
        yield from textwrap.wrap(
            note,
            _WIDTH,
            initial_indent=first,
            subsequent_indent=_INDENT,
            break_long_words=False,
            break_on_hyphens=False,
        )
