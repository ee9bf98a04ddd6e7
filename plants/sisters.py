"""Which node, line and sensor of one sister part stands for which of another."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from plants.plant import Plant

Row = dict[str, str]  # each member's own id for the same thing


@dataclass(frozen=True)
class Counterparts:
    """One group of sisters, side by side. A row has two members or more, since one may lack a line or a sensor."""

    nodes: list[Row]
    lines: list[Row]
    sensors: list[Row]


@lru_cache(maxsize=16)
def counterparts(plant: Plant) -> dict[str, Counterparts]:
    """For each group: nodes matched by position, lines by their ends, and sensors by place, quantity and end.

    Ties, such as a left and a right transmitter, are matched in the order of the file.
    """
    groups = {}
    for group, members in plant.sisters.items():
        nodes = [dict(zip(members, row, strict=True)) for row in zip(*members.values(), strict=True)]
        lines = _matched(_line_roles(plant, nodes))
        groups[group] = Counterparts(nodes, lines, _matched(_sensor_roles(plant, nodes + lines)))
    return groups


def member_of(plant: Plant, place: str) -> tuple[str, str] | None:
    """The group and member that a node or line belongs to, such as ("low_pressure", "LP3")."""
    return _memberships(plant).get(place)


def sister_sensors(plant: Plant, tag: str) -> list[str]:
    """The other members' counterparts of a sensor."""
    return _others(tag, (row for group in counterparts(plant).values() for row in group.sensors))


def sister_sets(plant: Plant, tags: list[str]) -> list[list[str]]:
    """Counterpart sensors among `tags`, two or more to a set."""
    rows = (row.values() for group in counterparts(plant).values() for row in group.sensors)
    return [alike for row in rows if len(alike := [tag for tag in row if tag in tags]) > 1]


@lru_cache(maxsize=16)
def _memberships(plant: Plant) -> dict[str, tuple[str, str]]:
    return {
        place: (group, member)
        for group, matched in reversed(counterparts(plant).items())  # a place in two groups counts for the first
        for row in matched.nodes + matched.lines
        for member, place in row.items()
    }


def _others(own: str, rows: Iterable[Row]) -> list[str]:
    return [other for row in rows if own in row.values() for other in row.values() if other != own]


def _roles(rows: list[Row]) -> dict[str, tuple[str, int]]:
    return {place: (member, position) for position, row in enumerate(rows) for member, place in row.items()}


def _line_roles(plant: Plant, nodes: list[Row]) -> Iterator[tuple[str, Hashable, str]]:
    roles = _roles(nodes)
    owners, served = {}, defaultdict(set)
    for line_id, line in plant.lines.items():
        members = {roles[end][0] for end in (line.source, line.target) if end in roles}
        if len(members) == 1:  # a line from one sister to another belongs to neither
            owners[line_id] = members.pop()
            for end in (line.source, line.target):
                served[end].add(owners[line_id])

    def role(node: str) -> Hashable:
        """Outside the group, a shared header stands for itself, and a member's own neighbour for its type."""
        if node in roles:
            return roles[node][1]
        return node if len(served[node]) > 1 else (plant.nodes[node].type,)

    for line_id, member in owners.items():
        line = plant.lines[line_id]
        ends = role(line.source), line.source_port, role(line.target), line.target_port
        yield member, (ends, line.normally == "closed"), line_id


def _sensor_roles(plant: Plant, places: list[Row]) -> Iterator[tuple[str, Hashable, str]]:
    roles = _roles(places)
    for tag, sensor in plant.sensors.items():
        if sensor.at in roles:
            member, position = roles[sensor.at]
            yield member, (position, sensor.measures, sensor.end, bool(sensor.derived_from)), tag


def _matched(roles: Iterable[tuple[str, Hashable, str]]) -> list[Row]:
    rows: dict[Hashable, Row] = defaultdict(dict)
    seen: Counter[Hashable] = Counter()
    for member, role, own_id in roles:
        rows[role, seen[member, role]][member] = own_id
        seen[member, role] += 1
    return [row for row in rows.values() if len(row) > 1]
