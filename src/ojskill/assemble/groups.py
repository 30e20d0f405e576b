"""Grouping the handles or ids that are linked as the same user or problem."""

from collections import defaultdict
from collections.abc import Iterable


def linked_groups(links: Iterable[tuple[str, str]]) -> list[set[str]]:
    """The connected components of the links, whatever their direction, chains and cycles."""
    neighbours = defaultdict(list)
    for one, other in links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    groups = []
    while neighbours:
        first, waiting = neighbours.popitem()
        group = {first}
        while waiting:
            group.add(name := waiting.pop())
            waiting += neighbours.pop(name, [])
        groups.append(group)
    return groups
