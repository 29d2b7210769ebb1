"""A part of a workflow, and what can be done to it as a whole."""

from dataclasses import dataclass, replace

from kernelflow.diagram.wires import Wire
from kernelflow.editing import edits
from kernelflow.errors import counted
from kernelflow.workflow.definition import Point, Workflow
from kernelflow_gui.editing.wiring import disconnect


@dataclass(frozen=True)
class Selection:
    nodes: frozenset[str] = frozenset()
    wires: frozenset[Wire] = frozenset()
    # Annotations have no ids, so these are places in the workflow's list.
    notes: frozenset[int] = frozenset()

    @classmethod
    def of(cls, *node_ids: str) -> "Selection":
        return cls(frozenset(node_ids))

    @classmethod
    def everything(cls, workflow: Workflow) -> "Selection":
        return cls(frozenset(workflow.nodes), notes=frozenset(range(len(workflow.annotations))))

    def __len__(self) -> int:
        return len(self.nodes) + len(self.wires) + len(self.notes)

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            self.nodes | other.nodes, self.wires | other.wires, self.notes | other.notes
        )

    def __xor__(self, other: "Selection") -> "Selection":
        return Selection(
            self.nodes ^ other.nodes, self.wires ^ other.wires, self.notes ^ other.notes
        )

    def __str__(self) -> str:
        """For the Undo menu: "2 nodes"."""
        kinds = {"node": self.nodes, "link": self.wires, "annotation": self.notes}
        return " and ".join(counted(len(found), noun) for noun, found in kinds.items() if found)

    def includes(self, other: "Selection") -> bool:
        return (self | other) == self

    @property
    def only_node(self) -> str | None:
        return next(iter(self.nodes)) if len(self.nodes) == 1 else None


def delete(workflow: Workflow, selection: Selection) -> Workflow:
    for wire in selection.wires:
        workflow = disconnect(workflow, wire)
    notes = [note for i, note in enumerate(workflow.annotations) if i not in selection.notes]
    return replace(edits.remove_nodes(workflow, selection.nodes), annotations=tuple(notes))


def move(workflow: Workflow, selection: Selection, by: Point) -> Workflow:
    def moved(point: Point | None) -> Point:
        x, y = point or (0, 0)
        return round(x + by[0]), round(y + by[1])

    for index in selection.notes:
        position = moved(workflow.annotations[index].position)
        workflow = edits.change_note(workflow, index, position=position)
    return edits.place(
        workflow, {name: moved(workflow.nodes[name].position) for name in selection.nodes}
    )
