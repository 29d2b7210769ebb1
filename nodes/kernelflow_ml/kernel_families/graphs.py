"""The Weisfeiler-Lehman subtree patterns of graphs and trees."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from kernelflow_ml.budget import outgrown
from kernelflow_ml.resources import Resources

# What a pattern takes in Python's dictionaries, roughly.
_BYTES_PER_PATTERN = 240


@dataclass(frozen=True)
class Graph:
    """An undirected graph: each node's neighbours, and its label."""

    neighbours: Mapping[str, set[str]]
    labels: Mapping[str, str]


def subtree_patterns(
    graphs: Iterable[Graph], iterations: int, resources: Resources
) -> Iterator[Counter[int]]:
    """For each graph, how often each label occurs, at the start and after each relabelling.

    A node's new label stands for its old one together with those of its neighbours. The same
    pattern has the same number in all these graphs.
    """
    numbers: dict[Hashable, int] = {}

    def number(pattern: Hashable) -> int:
        return numbers.setdefault(pattern, len(numbers))

    for graph in graphs:
        labels = {node: number(label) for node, label in graph.labels.items()}
        counts = Counter(labels.values())
        for _ in range(iterations):
            labels = {
                node: number((labels[node], *sorted(labels[other] for other in others)))
                for node, others in graph.neighbours.items()
            }
            counts.update(labels.values())
            if _BYTES_PER_PATTERN * len(numbers) > resources.memory_bytes:
                raise outgrown(resources, "The graphs' patterns", "lower the kernel's 'iterations'")
        yield counts
