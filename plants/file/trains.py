"""Write out each train once a copy, and make the copies sisters."""

import re
from collections import defaultdict
from typing import Any

from plants.file.document import MAX_LENGTH, MAX_VALUES, TOO_LONG, TOO_MANY
from plants.file.mistakes import Mistakes, Path, Text
from plants.file.validation import mapping_at
from plants.schema import Sections, Train
from sensors.names import suggestion

_PLACEHOLDER = re.compile(r"<(\w+)>")
Document = dict[Any, Any]


def write_out_trains(document: Document, mistakes: Mistakes) -> None:
    """Add the entries that `trains` stands for to `document`, whose sections are mappings."""
    size = _size(document)
    copies_of: dict[str, list[Text]] = defaultdict(list)
    for group in document["trains"]:
        path = ("trains", group)
        train = mapping_at(document["trains"], path, mistakes)
        for key in train.keys() - Train.model_fields:
            mistakes.add((*path, key), "unknown key." + suggestion(key, Train.model_fields))
        template = {section: mapping_at(train, (*path, section), mistakes) for section in Sections.model_fields}
        copies = _copies(train, path, mistakes)
        if (size := size + _size(template) * len(copies)) > MAX_VALUES:
            mistakes.stop(group.line, TOO_MANY)
        members = {member: _add_copy(document, template, values, mistakes) for member, values in copies.items()}
        for nodes in members.values():
            for written, node in zip(template["nodes"], nodes, strict=True):
                copies_of[written].append(node)
        if group in document["sisters"]:
            mistakes.add(("sisters", group), "a train has this name, and its copies are sisters already")
        elif template["nodes"] and all(map(_PLACEHOLDER.search, template["nodes"])):
            document["sisters"][group] = members
    _share_shafts(document["nodes"], copies_of, size, mistakes)


def _copies(train: Document, path: Path, mistakes: Mistakes) -> dict[Text, dict[str, Text]]:
    """Each copy's name and its placeholders' values. Without them, all that refers to the train would be wrong."""
    copies = train.get("copies")
    if isinstance(copies, list) and all(isinstance(name, str) for name in copies) and len(set(copies)) == len(copies):
        copies = {name: name for name in copies}
    if isinstance(copies, dict) and len(copies) > 1:
        copies = {name: values if isinstance(values, dict) else {"n": values} for name, values in copies.items()}
        if all(isinstance(value, str) and value for values in copies.values() for value in values.values()):
            return copies
    mistakes.add((*path, "copies"), "expected two or more different copies, such as [A, B] or {LP1: 1, LP2: 2}")
    mistakes.raise_any()
    return {}


def _add_copy(document: Document, template: Document, values: dict[str, Text], mistakes: Mistakes) -> list[Text]:
    for section, entries in template.items():
        for written, entry in entries.items():
            key = _filled(written, values, mistakes)
            if key in document[section]:
                hint = "" if key != written else ". An id in a train needs a placeholder such as <n>"
                mistakes.add_at(key, f"{section}: {key!r} is given twice{hint}")
            else:
                document[section][key] = _filled(entry, values, mistakes)
    return [_filled(written, values, mistakes) for written in template["nodes"]]


def _filled(value: Any, values: dict[str, Text], mistakes: Mistakes) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, values, mistakes) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, values, mistakes) for item in value]
    for name in set(_PLACEHOLDER.findall(value)) - values.keys():
        mistakes.add_at(value, f"a copy of this train gives no value for <{name}>.{suggestion(name, values)}")
    text = _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), value)
    if len(text) > MAX_LENGTH:
        mistakes.stop(value.line, TOO_LONG)
    return Text(text, value.line, value.column)


def _share_shafts(nodes: Document, copies_of: dict[str, list[Text]], size: int, mistakes: Mistakes) -> None:
    """Outside a train, `driven_by: [lp<n>]` stands for that turbine in every copy."""
    for node_id, node in nodes.items():
        drivers = node.get("driven_by") if isinstance(node, dict) else None
        if isinstance(drivers, list) and all(isinstance(driver, str) for driver in drivers):
            if (size := size + sum(len(copies_of.get(driver, ())) for driver in drivers)) > MAX_VALUES:
                mistakes.stop(node_id.line, TOO_MANY)
            node["driven_by"] = [
                Text(copy, driver.line, driver.column) for driver in drivers for copy in copies_of.get(driver, [driver])
            ]


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + len(value) + sum(map(_size, value.values()))
    return 1 + sum(map(_size, value)) if isinstance(value, list) else 1
