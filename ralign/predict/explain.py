"""Any model's answer to a reaction, with its attention: one call for the page, the CLI and Python."""

from dataclasses import dataclass
from pathlib import Path

from ralign.chem.agents import agent_name
from ralign.chem.drawing import attention_figure
from ralign.chem.parser import read_reaction
from ralign.chem.table_output import write_table
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import RAlignError
from ralign.nn.storage import save_bytes, task_of
from ralign.paths import model_folder
from ralign.predict.answer import percent
from ralign.predict.attention import Explanation, explain_suggestion, explain_well
from ralign.predict.conditions import advisor
from ralign.predict.constraints import Constraints
from ralign.predict.outcome_report import aligned
from ralign.predict.selectivity import SiteAnswer, predict_selectivity
from ralign.predict.yields import predict_yield

GROUP_TITLES = ["Group", "Centre heads", "Other heads"]

_RANKED, _GROUPS = 5, 10


@dataclass(frozen=True)
class Explained:
    explanation: Explanation
    """Of the first suggestion, or of the number."""
    ranking: list[tuple[str, str]]
    """The model's answer in short: what, and how much."""
    warnings: tuple[str, ...]


def explain(
    reaction: str | Path | MappedReaction, model: str | Path = "conditions", *, device: str | None = None
) -> Explained:
    """`model` is conditions, generation, yield, selectivity, or a model folder."""
    mapped = reaction if isinstance(reaction, MappedReaction) else understand(read_reaction(reaction))
    if model == "selectivity":
        found = predict_selectivity(mapped, device=device)
        if isinstance(found, SiteAnswer):
            ranking = [(each.product, percent(each.share)) for each in found.sites]
        else:
            ranking = [(each.name, f"{each.ee.number} ee") for each in found.catalysts]
        return Explained(explain_well(found.model, found.asked.well), ranking[:_RANKED], found.warnings)
    if model == "yield" or task_of(model_folder(model)) not in ("conditions", "generation"):
        result = predict_yield(mapped, model=None if model == "yield" else model, device=device)
        ranking = [
            (
                f"{result.model.card.title}: {'; '.join(map(agent_name, result.well.agents.values()))}",
                str(result.estimate),
            )
        ]
        return Explained(explain_well(result.model, result.well), ranking, result.warnings)
    chosen = advisor(model, device)
    answer = chosen.answer(mapped, _RANKED, Constraints.of(), precedents=0)
    return Explained(
        explain_suggestion(chosen.model, mapped.alignment, answer.suggestions[0]),
        [(each.names, percent(each.probability)) for each in answer.suggestions],
        (answer.warning,) if answer.warning else (),
    )


def group_rows(explanation: Explanation, component: str, layer: int | None, head: int | None) -> list[list[str]]:
    """Under GROUP_TITLES, most attended first."""
    sums = explanation.by_group(explanation.attention(component, layer, head))[:_GROUPS]
    return [[str(group), percent(centre) if centre else "-", percent(other)] for group, centre, other in sums]


def explanation_text(explained: Explained, layer: int | None, head: int | None) -> str:
    explanation = explained.explanation
    blocks = [f"WARNING: {each}" for each in explained.warnings] + [": ".join(explained.ranking[0])]
    blocks += [
        f"{name}\n{aligned(GROUP_TITLES, group_rows(explanation, name, layer, head))}" for name in explanation.weights
    ]
    return "\n\n".join(blocks)


def weight_rows(explanation: Explanation, layer: int | None = None, head: int | None = None) -> list[list[str]]:
    """A header, and a row for each component and atom."""
    rows = [
        {"component": name} | row for name in explanation.weights for row in explanation.atom_rows(name, layer, head)
    ]
    return [list(rows[0]), *([str(value) for value in row.values()] for row in rows)]


def save_explanation(explanation: Explanation, path: Path, layer: int | None = None, head: int | None = None) -> None:
    """The first component's picture as SVG or PNG, or all the weights as a table."""
    kind = path.suffix.lower().removeprefix(".")
    if kind in ("svg", "png"):
        attention = explanation.attention(next(iter(explanation.weights)), layer, head)
        save_bytes(attention_figure(explanation.alignment, attention.centre_heads, attention.other_heads, kind), path)
    elif kind in ("csv", "tsv"):
        header, *rows = weight_rows(explanation, layer, head)
        write_table(path, header, rows)
    else:
        raise RAlignError(f"End the name {path.name} in .svg, .png or .csv.")
