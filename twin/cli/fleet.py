"""`twin fleet`: diagnose many units at once."""

from pathlib import Path
from typing import Annotated

import typer

from sensors.errors import InputError
from twin.cli.common import DbOption, JsonOption, SeedOption, progress_bar, show

app = typer.Typer()


@app.command()
def fleet(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A YAML list of units, each with its plant and data.")],
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Units to run at a time here.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    seed: SeedOption = 0,
    db: DbOption = "twin.db",
    as_json: JsonOption = False,
) -> None:
    """Diagnose every unit in a file, and rank the findings by lost power."""
    from twin.fleet import diagnose_fleet

    with progress_bar() as progress:
        result = diagnose_fleet(file, db, workers, scheduler, seed, progress)
    show(result, as_json)
    if result.failed:
        names = ", ".join(unit.name for unit in result.failed)
        raise InputError(f"{len(result.failed)} of {len(result.units)} units failed: {names}")
