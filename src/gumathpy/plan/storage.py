"""Says in whose memory each stored node lies, and for how long."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .affine import Use
from .groups import Group
from .nodes import EMPTY, GIVEN, NOWHERE, Node, Root


class Storage:
    """Memory is named by the first node that lies in it. `in_place` maps assignments to the nodes
    whose memory they change."""

    def __init__(
        self,
        nodes: Sequence[Node],
        groups: Sequence[Group],
        roots: Sequence[Root],
        in_place: Mapping[int, int],
    ) -> None:
        self._nodes, self._groups, self._owners = nodes, groups, list(range(len(nodes)))
        for number in sorted(in_place):
            self._owners[number] = self._owners[in_place[number]]
        self.first: dict[int, int] = {}
        """The first group to touch each memory."""
        self.last: dict[int, int] = {}
        for time, group in enumerate(groups):
            for use in self._touched(group):
                self.first.setdefault(self._owners[use.value], time)
                self.last[self._owners[use.value]] = time
        self._moved: dict[int, int] = {}
        self.copies: list[Root] = []
        """The roots that are copied to their sources' memory at the end."""
        for value, home in roots:
            owner = self._owners[value]
            if home not in (NOWHERE, owner):
                if self._can_replace(owner, home):
                    self._moved[owner] = home
                else:
                    self.copies.append((value, home))
            self.first.setdefault(owner, len(groups))
            self.last[owner] = len(groups) + 1

    def memory_of(self, value: int) -> int:
        owner = self._owners[value]
        return self._moved.get(owner, owner)

    def is_new(self, memory: int) -> bool:
        return self._nodes[memory][0] not in GIVEN and memory not in self._moved

    def _touched(self, group: Group) -> Iterator[Use]:
        yield from (output.place for output in group.outputs)
        for use in group.wanted:
            if use.value != NOWHERE and (use.counts or self._nodes[use.value][0] is not EMPTY):
                yield use

    def takes_over(self, memory: int, other: int) -> bool:
        """Whether the kernel that first writes `memory` can do so over `other`, which it reads."""
        born = self.first[memory]
        is_map = born < len(self._groups) and not self._groups[born].row
        return is_map and self.first[other] < born and self._can_replace(memory, other)

    def _can_replace(self, owner: int, home: int) -> bool:
        """Whether all that `home` held is finished with when `owner` is written."""
        born, free = self.first.get(owner, len(self._groups)), self.last.get(home, -1)
        if free != born:
            return free < born
        group = self._groups[born]
        size = self._nodes[owner][2].dtype.itemsize
        places = {out.place[1:3] for out in group.outputs if out.place.value == owner}
        if any(self._owners[out.place.value] == home for out in group.outputs):
            return False
        return all(
            not use.counts and use[1:3] in places and use.dtype.itemsize == size
            for use in self._touched(group)
            if self._owners[use.value] == home
        )
