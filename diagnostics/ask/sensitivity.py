"""What the physics adds to an answer about the drawing: how strongly each line acts."""

from diagnostics.ask.answer import Answer
from plants.graph import nodes_at
from plants.model import PlantModel
from sensors.errors import InputError


def add_sensitivities(model: PlantModel, answer: Answer) -> None:
    """Rank the open lines by it, and then the closed ones."""
    if answer.kind == "influenced":
        raise InputError('The physics ranks the lines that act on a part. Ask "which lines influence ..." instead.')
    node = nodes_at(model.plant, answer.other or answer.node)[0]
    sensitivity = model.sensitivity(node)
    for line in answer.lines:
        line.sensitivity = float(f"{sensitivity.get(line.line, 0.0):.3g}")
    if answer.kind == "influences":
        answer.lines.sort(key=lambda x: (x.normally == "closed", x.relation != "direct", -abs(x.sensitivity or 0)))
    answer.notes.append(
        f"Sensitivity is the per cent change in the pressure at {model.plant.label(node)} (for a generator, its power) "
        "at rated load, when an open line delivers 1 % more or a closed one has a typical leak."
    )
