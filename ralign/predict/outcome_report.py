"""Yield and selectivity answers as HTML for the app, and as plain text."""

from html import escape

from ralign.chem.agents import agent_name
from ralign.chem.drawing import molecule_svg, reaction_svg
from ralign.predict.answer import percent
from ralign.predict.report import image_html, notices_html, record_html, table_html
from ralign.predict.screen import MeasuredWell
from ralign.predict.selectivity import EnantioAnswer, SiteAnswer
from ralign.predict.yield_answer import YieldAnswer

Rows = tuple[list[str], list[list[str]]]


def yield_html(answer: YieldAnswer) -> str:
    headline, detail = _yield_words(answer)
    return (
        f'<section class="ra-card ra-yield"><p class="ra-number">{escape(headline)}</p><p>{escape(detail)}</p>'
        f'<p class="ra-small">{escape(_conditions(answer))}</p></section>{notices_html(answer.warnings, answer.notes)}'
    )


def wells_html(wells: list[MeasuredWell]) -> str:
    cards = "".join(record_html(each.reaction, _measured(each), escape(each.conditions)) for each in wells)
    return f'<div class="ra-precedents">{cards or "<p>No recorded reaction with a yield is like this one.</p>"}</div>'


def sites_picture(answer: SiteAnswer) -> str:
    shares = {atom: site.share / len(site.atoms) for site in answer.sites for atom in site.atoms}
    labels = {atom: f"{site.label}: {percent(shares[atom])}" for site in answer.sites for atom in site.atoms}
    picture = image_html(molecule_svg(answer.arene, shares, labels), "Each C-H site with its share")
    return f'<div class="ra-picture ra-sites">{picture}</div>'


def catalyst_picture(answer: EnantioAnswer) -> str:
    best, reaction = answer.asked, image_html(reaction_svg(answer.reaction.alignment), "The addition")
    return (
        f'<section class="ra-card ra-picture ra-catalyst"><p class="ra-number">{best.ee.number} ee</p>'
        f"<p>90% interval {best.ee.interval}, with <b>{escape(best.name)}</b></p>"
        f"{reaction}{image_html(molecule_svg(best.smiles), best.name)}</section>"
    )


def selectivity_html(answer: SiteAnswer | EnantioAnswer) -> str:
    return table_html(*_rows(answer))


def outcome_text(answer: YieldAnswer | SiteAnswer | EnantioAnswer) -> str:
    remarks = [f"WARNING: {' '.join(answer.warnings)}"] if answer.warnings else []
    remarks += [f"Note: {note}" for note in answer.notes]
    if isinstance(answer, YieldAnswer):
        lines = [str(answer.reaction), "Yield: {}. {}".format(*_yield_words(answer)), _conditions(answer), *remarks]
        nearest = [f"  {_measured(each)}  {each.reaction}  {each.conditions}" for each in answer.nearest()]
        return "\n".join(lines + (["", "Nearest measured", *nearest] if nearest else []))
    if isinstance(answer, SiteAnswer):
        title = f"{answer.arene} with {agent_name(answer.radical)} at {answer.temperature:g} °C"
    else:
        title = f"{answer.reaction}\n{answer.asked.name}: ΔΔG‡ {answer.asked.ddg}"
    return "\n".join([title, f"Model: {answer.model.card.title}", *remarks, "", aligned(*_rows(answer))])


def aligned(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows))


def _yield_words(answer: YieldAnswer) -> tuple[str, str]:
    estimate, model = answer.estimate, f"Model: {answer.model.card.title}."
    if answer.is_general:
        return estimate.interval, f"90% range, around {estimate.number}. {model}"
    general = f" The general estimate is {answer.general.interval}." if answer.general else ""
    domain = "Inside its domain." if answer.in_domain else "Outside its domain."
    return estimate.number, f"90% interval {estimate.interval}. {model} {domain}{general}"


def _conditions(answer: YieldAnswer) -> str:
    return "; ".join(f"{role}: {name}" for role, name in answer.conditions.items())


def _measured(well: MeasuredWell) -> str:
    return f"{well.value:.0f}% measured" + " in this very well" * well.is_same


def _rows(answer: SiteAnswer | EnantioAnswer) -> Rows:
    if isinstance(answer, SiteAnswer):
        return ["Site", "Share", "ΔG‡, kcal/mol", "90% interval", "Product"], [
            [s.label, percent(s.share), str(s.barrier.rounded(s.barrier.value)), s.barrier.interval, s.product]
            for s in answer.sites
        ]
    return ["Catalyst", "ΔΔG‡, kcal/mol", "90% interval", "e.r.", "ee", "ee interval"], [
        [c.name + " (given)" * c.is_asked, f"{c.ddg.value:.1f}", c.ddg.interval, c.ratio, c.ee.number, c.ee.interval]
        for c in answer.catalysts
    ]
