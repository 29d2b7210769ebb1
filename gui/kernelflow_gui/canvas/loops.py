"""The loops and flow variables of a scene, and what a region's heading does."""

from collections.abc import Mapping
from functools import partial

from PyQt6.QtCore import QPointF
from PyQt6.QtWidgets import QGraphicsScene

from kernelflow.diagram.regions import Region, boxes_of, regions_of
from kernelflow.diagram.routing import Router
from kernelflow.diagram.wires import Diagram, Flow
from kernelflow.editing import edits
from kernelflow.node.loops import LoopStart
from kernelflow.registry import node_class
from kernelflow.workflow.definition import Point
from kernelflow_gui.canvas.loop_items import Control, FlowItem, HeadingLook, RegionItem
from kernelflow_gui.document.document import Document
from kernelflow_gui.document.execution import Execution
from kernelflow_gui.document.iterations import ShownIteration, shown_iteration
from kernelflow_gui.document.status import Light


class LoopRegions:
    def __init__(self, scene: QGraphicsScene, document: Document, execution: Execution) -> None:
        self._scene, self._document, self._execution = scene, document, execution
        # Inner ones first.
        self.regions: dict[Region, RegionItem] = {}
        self.flows: dict[Flow, FlowItem] = {}
        # What the loops showed last, which stays up while one fetches another iteration.
        self._stepping: dict[Region, ShownIteration] = {}

    def mirror(self, diagram: Diagram) -> None:
        scene, regions, self._diagram = self._scene, regions_of(diagram), diagram
        for region in self.regions.keys() - set(regions):
            scene.removeItem(self.regions[region].heading)
            scene.removeItem(self.regions[region])
        self.regions = {one: self.regions.get(one) or self._new_region(one) for one in regions}
        for flow in self.flows.keys() - set(diagram.flows):
            scene.removeItem(self.flows.pop(flow))
        for flow in set(diagram.flows) - self.flows.keys():
            self.flows[flow] = FlowItem()
            scene.addItem(self.flows[flow])

    def follow(self, centres: Mapping[str, Point], router: Router) -> None:
        for region, box in boxes_of(list(self.regions), centres).items():
            self.regions[region].cover(box)
        for (source, target), item in self.flows.items():
            item.set_route(router.route_flow(centres[source], centres[target]))

    def show_statuses(self) -> None:
        if self._execution.idle:
            self._stepping.clear()
        for region, item in self.regions.items():
            item.heading.show_look(self._look(region))

    def control_at(self, point: QPointF) -> tuple[Region, Control] | None:
        found = ((one, item.heading.control_at(point)) for one, item in self.regions.items())
        return next(((region, control) for region, control in found if control), None)

    def steppable(self, chosen: frozenset[str]) -> Region | None:
        """The innermost executed loop around these nodes, or with none the outermost."""
        regions = self.regions if chosen else reversed(self.regions)
        return next((one for one in regions if chosen <= one.members and self.shown(one)), None)

    def shown(self, region: Region) -> ShownIteration | None:
        document, execution = self._document, self._execution
        start = execution.planner.step(document.plan_id(region.start))
        end = execution.product(document.plan_id(region.end)) if region.end else None
        if start and end and isinstance(start.node, LoopStart):
            return shown_iteration(start.node, end)
        return self._stepping.get(region)

    def step(self, region: Region | None, step: int) -> None:
        """Have the loop's nodes show the next iteration, or with -1 the previous."""
        shown = self.shown(region) if region else None
        if region and region.end and shown:
            document, value = self._document, shown.setting_after(step)
            number = value or shown.automatic
            self._stepping = {one: now for one in self.regions if (now := self.shown(one))}
            self._stepping[region] = shown._replace(number=number, is_best=False)
            change = partial(edits.set_setting, node_id=region.start, path=["show"], value=value)
            document.edit(change, f"Show {shown.noun} {number}")
            self._execution.execute([document.plan_id(region.end)])

    def end_type(self, region: Region) -> str:
        start = self._diagram.classes[region.start]
        assert start is not None
        assert issubclass(start, LoopStart)
        return start.end_type

    def _new_region(self, region: Region) -> RegionItem:
        item = RegionItem(has_end=region.end is not None)
        self._scene.addItem(item)
        self._scene.addItem(item.heading)
        return item

    def _look(self, region: Region) -> HeadingLook:
        if region.end is None:
            title = node_class(self.end_type(region)).info.title
            return HeadingLook(region.title, missing_end=title)
        if shown := self.shown(region):
            return HeadingLook(region.title, shown=str(shown))
        status = self._execution.status(self._document.plan_id(region.end))
        is_inner = any(region.members < other.members for other in self.regions if other.end)
        running = status.light is Light.RUNNING and not is_inner
        return HeadingLook(region.title, progress=status.progress if running else None)
