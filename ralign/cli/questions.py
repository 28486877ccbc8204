"""Commands that answer one reaction."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import ralign
from ralign.cli.options import (
    Ban,
    Device,
    Fix,
    Green,
    Json,
    Lab,
    Model,
    Reaction,
    StockFile,
    Top,
    given,
)

commands = typer.Typer()


@commands.command()
def conditions(
    reaction: Reaction,
    top: Top = 5,
    as_json: Json = False,
    fix: Fix = None,
    ban: Ban = None,
    stock: StockFile = None,
    green: Green = False,
    lab: Lab = True,
    report: Annotated[Path | None, Option(help="Also write a self-contained HTML report here.")] = None,
    model: Model = None,
    device: Device = None,
) -> None:
    """Suggest catalysts, reagents and solvents for one reaction."""
    from ralign.predict.report import save_report
    from ralign.predict.text import text_report

    answer = ralign.suggest_conditions(
        reaction, top, fix=fix or (), ban=ban or (), stock=stock, green=green, lab=lab, model=model, device=device
    )
    if report:
        save_report(answer, report)
    print(json.dumps(answer.to_dict(), indent=2) if as_json else text_report(answer))


@commands.command("yield")
def yield_(
    reaction: Reaction,
    reagents: Annotated[
        list[str] | None, Option("--with", metavar="NAME", help="A reagent, by name or SMILES. Repeat it for more.")
    ] = None,
    temperature: Annotated[float | None, Option(help="In °C.")] = None,
    time: Annotated[float | None, Option(help="In hours.")] = None,
    concentration: Annotated[float | None, Option(help="In mol/L.")] = None,
    as_json: Json = False,
    model: Model = None,
    device: Device = None,
) -> None:
    """Predict one reaction's yield, with a 90% interval."""
    from ralign.predict.outcome_report import outcome_text

    numbers = given(temperature=temperature, time=time, concentration=concentration)
    answer = ralign.predict_yield(reaction, reagents or (), numbers, model=model, device=device)
    print(json.dumps(answer.to_dict(), indent=2) if as_json else outcome_text(answer))


@commands.command()
def selectivity(
    reaction: Annotated[str, Argument(help="A reaction; or a heteroarene; or an imine and a thiol.")],
    radical: Annotated[str | None, Option(help="For a heteroarene: a name such as CF3, or SMILES.")] = None,
    catalyst: Annotated[str | None, Option(help="For an imine and a thiol: a name such as TRIP, or SMILES.")] = None,
    temperature: Annotated[float, Option(help="In °C, for the sites' shares.")] = 25,
    as_json: Json = False,
    device: Device = None,
) -> None:
    """Rank a heteroarene's C-H sites for a radical, or the catalysts for a thiol addition."""
    from ralign.predict.outcome_report import outcome_text

    answer = ralign.predict_selectivity(
        reaction, radical=radical, catalyst=catalyst, temperature=temperature, device=device
    )
    print(json.dumps(answer.to_dict(), indent=2) if as_json else outcome_text(answer))


@commands.command()
def explain(
    reaction: Reaction,
    model: Annotated[str, Option(help="conditions, generation, yield, selectivity, or a model folder.")] = "conditions",
    layer: Annotated[int | None, Option(help="One decoder layer, from 1, in place of their mean.")] = None,
    head: Annotated[int | None, Option(help="One head, from 1, in place of the mean of its half.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write an .svg, .png or .csv file.")] = None,
    as_json: Json = False,
    device: Device = None,
) -> None:
    """Show which atoms a model attended to."""
    from ralign.predict.explain import explanation_text, save_explanation

    explained = ralign.explain(reaction, model, device=device)
    if output:
        save_explanation(explained.explanation, output, layer, head)
    print(
        json.dumps(explained.explanation.to_dict(layer, head), indent=2)
        if as_json
        else explanation_text(explained, layer, head)
    )
