"""`twin paper`: the steam paper's method, a command for each step."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from twin.cli.common import DataArgument, JsonOption, PlantArgument, SeedOption, progress_bar, show
from twin.cli.read import write_csv
from twin.output import atomic_output, check_output

if TYPE_CHECKING:
    import pandas as pd

    from twin.paper import Paper

app = typer.Typer()
paper = typer.Typer(help="The steam paper's method, step by step.", no_args_is_help=True)
app.add_typer(paper, name="paper")

AboveOption = Annotated[
    str | None, typer.Option(metavar="LOAD", help='Use rows above this, such as "675 MW". Else 61 % of full load.')
]
AsPaperOption = Annotated[
    bool, typer.Option("--as-paper", help="Use its Hampel filter, which erases load drops, and fill gaps with noise.")
]
PartOption = Annotated[str, typer.Option(metavar="NAME", help="A sister part, such as LP2, or a node.")]
NetworkOption = Annotated[Literal["tdnn", "lstm"], typer.Option(help="The time-delay network, or the LSTM.")]
InputsOption = Annotated[list[str] | None, typer.Option("--input", metavar="TAG", help="Else the part's sensors.")]
OutputsOption = Annotated[list[str] | None, typer.Option("--output", metavar="TAG", help="Else its condenser's.")]
LeaveOutOption = Annotated[list[str] | None, typer.Option(metavar="WHAT", help='A tag, node, line or "cooling water".')]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one setting.")]
SaveOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the model, as a safetensors file.")]
ModelOption = Annotated[Path, typer.Option(metavar="FILE", help="Saved by `twin paper train`.")]
OutputOption = Annotated[str | None, typer.Option(metavar="TAG", help="Else the first, such as the backpressure.")]
DiagramsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your heat balance diagrams, one a row. Else they are computed.")
]
CsvOption = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Also write every row, as CSV.")]


@paper.command()
def prepare(
    plant: PlantArgument,
    data: DataArgument,
    above: AboveOption = None,
    as_paper: AsPaperOption = False,
    settings: SetOption = None,
    csv: CsvOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Apply the load threshold, remove outliers and fill gaps."""
    _check(csv, plant, *data)
    prepared = _paper(plant).prepare(data, above=above, as_paper=as_paper, settings=_settings(settings), seed=seed)
    _write(prepared.values, csv, plant, *data)
    show(prepared, as_json)


@paper.command()
def train(
    plant: PlantArgument,
    data: DataArgument,
    part: PartOption,
    network: NetworkOption = "tdnn",
    inputs: InputsOption = None,
    outputs: OutputsOption = None,
    leave_out: LeaveOutOption = None,
    settings: SetOption = None,
    tried: Annotated[
        list[str] | None, typer.Option("--try", metavar="NAME=A,B", help="Search a grid, and keep the best.")
    ] = None,
    above: AboveOption = None,
    as_paper: AsPaperOption = False,
    save: SaveOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Fit a network to one part, with the paper's final settings or by a grid search."""
    _check(save, plant, *data)
    steps, changes = _paper(plant), _settings(settings)
    grid = {name: [value.strip() for value in values.split(",")] for name, values in _settings(tried).items()}
    with progress_bar() as progress:
        prepared = steps.prepare(data, above=above, as_paper=as_paper, seed=seed)
        chosen = steps.part(part, inputs or (), outputs or (), leave_out or (), prepared)
        if grid:
            search = steps.grid(prepared, chosen, grid, network, settings=changes, seed=seed, progress=progress)
            model = search.best
        else:
            model = steps.train(prepared, chosen, network, settings=changes, seed=seed, progress=progress)
    if save:
        steps.save(model, save, data)
    show(search if grid else model, as_json)


@paper.command()
def compare(plant: PlantArgument, data: DataArgument, model: ModelOption, as_json: JsonOption = False) -> None:
    """Apply one part's model to its sisters: each one's offset and RMSE."""
    show(_paper(plant).compare(model, data), as_json)


@paper.command()
def sensitivity(
    plant: PlantArgument,
    data: DataArgument,
    model: ModelOption,
    sister: Annotated[str, typer.Option(metavar="NAME", help="The part with the offset, such as LP3.")],
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the input that, once shifted, removes a sister's offset."""
    show(_paper(plant).sensitivity(model, data, sister, output), as_json)


@paper.command()
def rank(
    plant: PlantArgument,
    data: DataArgument,
    models: Annotated[list[Path], typer.Option("--model", metavar="FILE", help="Give two to see how they agree.")],
    sister: Annotated[str | None, typer.Option(metavar="NAME", help="Take this part's rows, not the model's.")] = None,
    output: OutputOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Rank the inputs by perturbation power and by Shapley value."""
    show(_paper(plant).rank(models, data, sister, output, seed), as_json)


@paper.command()
def nearest(
    plant: PlantArgument,
    data: DataArgument,
    diagrams: DiagramsOption = None,
    above: AboveOption = None,
    csv: CsvOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the heat balance diagram nearest to each row."""
    _check(csv, plant, diagrams, *data)
    steps = _paper(plant)
    result = steps.nearest(steps.prepare(data, above=above), diagrams, seed)
    _write(result.by_row(), csv, plant, diagrams, *data)
    show(result, as_json)


@paper.command()
def parting(
    plant: PlantArgument,
    data: DataArgument,
    tag: Annotated[str | None, typer.Option("--tag", metavar="TAG", help="Else the nearest diagram's number.")] = None,
    reference: Annotated[
        list[Path] | None, typer.Option(metavar="DATA", help="A twin unit's exports. Else the tag's sisters.")
    ] = None,
    diagrams: DiagramsOption = None,
    above: AboveOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the load from which two units, or sisters, part ways."""
    steps = _paper(plant)
    other = steps.prepare(reference, above=above) if reference else None
    show(steps.parting(steps.prepare(data, above=above), tag, reference=other, diagrams=diagrams, seed=seed), as_json)


@paper.command()
def slope(
    plant: PlantArgument,
    data: DataArgument,
    tag: Annotated[str, typer.Option("--tag", metavar="TAG", help="The quantity to follow against load.")],
    minus: Annotated[str | None, typer.Option(metavar="TAG", help="Subtract this, as for a pressure drop.")] = None,
    above: AboveOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find a change of slope against load."""
    steps = _paper(plant)
    show(steps.slope(steps.prepare(data, above=above), tag, minus, seed), as_json)


def _paper(plant: str) -> "Paper":
    from twin.api import Twin

    return Twin(plant).paper


def _settings(texts: list[str] | None) -> dict[str, str]:
    from plants.fault_words import split_settings

    return split_settings(texts or [])


def _check(path: Path | None, *inputs: object) -> None:
    if path:
        check_output(path, inputs)


def _write(rows: "pd.DataFrame", path: Path | None, *inputs: object) -> None:
    if path:
        with atomic_output(path, inputs) as temporary, temporary.open("wb") as file:
            write_csv(rows, file)
