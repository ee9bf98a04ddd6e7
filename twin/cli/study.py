"""`twin study`: how well a plant's faults can be told apart."""

from pathlib import Path
from typing import Annotated

import typer

from twin.cli.common import JsonOption, PlantArgument, SeedOption, err, progress_bar, show

app = typer.Typer()


def _repeatable(metavar: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=f"{text} May be repeated.")


@app.command()
def study(
    plant: PlantArgument,
    variation: Annotated[list[str] | None, _repeatable("N|FILE", "1 to 12, or a classification file.")] = None,
    boundary: Annotated[list[str] | None, _repeatable("none|line|spiral", "What limits a multiple fault.")] = None,
    network: Annotated[list[str] | None, _repeatable("mlp|rbn|pnn|bayes", "By default all four.")] = None,
    matrix: Annotated[Path | None, typer.Option(metavar="CSV", help="A maker's matrix, percent per percent.")] = None,
    noise: Annotated[list[str] | None, _repeatable("TAG=PERCENT", "A noise amplitude, three sigma.")] = None,
    repeats: Annotated[int, typer.Option(help="Each learns and validates on new patterns.")] = 100,
    patterns: Annotated[int, typer.Option(help="Of each class, in each set.")] = 1000,
    plots: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the plots as one HTML page.")] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """How well the plant's faults can be classified. With no options, the gas-turbine paper's whole study."""
    from plants.fault_words import split_settings
    from sensors.units import parse_value
    from twin.api import Twin
    from twin.output import atomic_output, check_output

    twin, inputs = Twin(plant), [plant, matrix, *(variation or ())]
    if plots:
        check_output(plots, inputs)
    amplitudes = {tag: parse_value(size.rstrip("% "), "fraction") for tag, size in split_settings(noise or ()).items()}
    choices = {"variation": variation or (), "boundary": boundary or (), "network": network or (), "matrix": matrix}
    with progress_bar() as progress:
        result = twin.study(
            **choices, noise=amplitudes, repeats=repeats, patterns=patterns, seed=seed, progress=progress
        )
    show(result, as_json)
    if plots:
        from diagnostics.study.plots import study_page

        with atomic_output(plots, inputs) as path:
            path.write_text(study_page(result), encoding="utf-8")
        err.print(f"Plots: {plots}", soft_wrap=True)
