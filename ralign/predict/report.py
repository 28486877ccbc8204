"""An answer as HTML: the parts that the app shows, and one self-contained page made of them."""

import base64
import datetime
import math
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from ralign.chem.alignment import Alignment
from ralign.chem.classes import solvent_rank
from ralign.chem.drawing import (
    ATTENTION_COLOUR,
    CENTRE_COLOUR,
    CHANGED_COLOUR,
    Colour,
    css_colour,
    reaction_svg,
    substance_svg,
)
from ralign.chem.hazards import DISCLAIMER
from ralign.chem.mapping import quick_alignment
from ralign.errors import RAlignError
from ralign.files import replace_file
from ralign.paths import ASSETS
from ralign.predict.answer import DATA_NOTE, MEANING, Answer, Component, Precedent, Suggestion, percent
from ralign.predict.estimate import GENERAL_CAVEAT

_LONG_CELL = 20  # only such a cell, perhaps SMILES, may break inside a word


def stylesheet() -> str:
    return f"<style>{(ASSETS / 'answer.css').read_text('utf-8')}</style>"


def html_report(answer: Answer) -> str:
    """A page that needs no network and no other file."""
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>RAlign conditions</title>{stylesheet()}'
        f'<body class="ra-report"><h1>RAlign conditions</h1><p class="ra-small">{datetime.date.today()}</p>'
        f"{warning_html(answer)}{reaction_html(answer)}<h2>Suggestions</h2>{suggestions_html(answer, unfold=True)}"
        f"<h2>Closest precedents</h2>{precedents_html(answer.precedents)}</body></html>"
    )


def save_report(answer: Answer, path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise RAlignError(f"The report is a web page. End the name {path.name} in .html.")
    replace_file(path, lambda target: target.write_text(html_report(answer), "utf-8"))


def notice_html(text: str, kind: str) -> str:
    """`kind` is error, warning, note, hazard or selectivity."""
    return f'<div class="ra-notice ra-{kind}">{escape(text)}</div>'


def warning_html(answer: Answer) -> str:
    return notice_html(answer.warning, "warning") if answer.warning else ""


def reaction_html(answer: Answer) -> str:
    kind = f"<b>{escape(name)}:</b> " if (name := answer.reaction_type) else ""
    return (
        f'<div class="ra-reaction"><p>{kind}{escape(answer.change)}.</p>'
        f"{image_html(reaction_svg(answer.reaction.alignment), 'The reaction as understood')}"
        f'<p class="ra-small">{_swatch(CHANGED_COLOUR)} atoms that change '
        f"{_swatch(CENTRE_COLOUR)} the rest of the reaction centre</p>"
        f"<code>{escape(str(answer.reaction))}</code>{''.join(notice_html(n, 'note') for n in answer.notes)}</div>"
    )


def attention_html(alignment: Alignment, centre: list[float], other: list[float]) -> str:
    peak = max(centre + other)
    gradient = f"linear-gradient(to right, white, {css_colour(ATTENTION_COLOUR)})"
    pictures = "".join(
        f"<figure><figcaption>{title}</figcaption>"
        f"{image_html(reaction_svg(alignment, [each / peak for each in weights]), title)}</figure>"
        for title, weights in (("Reaction-centre heads", centre), ("Other heads", other))
    )
    return (
        f'<div class="ra-attention">{pictures}</div><p class="ra-small">0 <span class="ra-swatch ra-scale" '
        f'style="background:{gradient}"></span> {percent(peak)} of the attention on one atom. '
        "Rings mark the reaction centre. It shows where the model looked, and is no proof of a mechanism.</p>"
    )


def suggestions_html(answer: Answer, unfold: bool = False) -> str:
    metals = ", ".join(f"<b>{metal}</b> {escape(percent(chance))}" for metal, chance in answer.metals.items())
    blocks = [f"<p>Catalyst metal, in any form: {metals}</p>"] if metals else []
    for approach, (first, *variants) in answer.approaches().items():
        folded = "".join(_suggestion_html(answer, each, drawn=False) for each in variants)
        summary = f"{len(variants)} more with another ligand, base, additive or solvent"
        details = f"<details{' open' * unfold}><summary>{summary}</summary>{folded}</details>" if variants else ""
        body = _suggestion_html(answer, first, drawn=True)
        blocks.append(f'<section class="ra-card ra-approach"><h4>{escape(approach)}</h4>{body}{details}</section>')
    return f'<p class="ra-small">{MEANING}</p>{"".join(blocks)}<p class="ra-small">{GENERAL_CAVEAT} {DISCLAIMER}</p>'


def precedents_html(precedents: Sequence[Precedent]) -> str:
    cards = "".join(map(_precedent_html, precedents)) or "<p>No training reaction has this transformation.</p>"
    return f'<p class="ra-small">{DATA_NOTE}</p><div class="ra-precedents">{cards}</div>'


def _suggestion_html(answer: Answer, suggestion: Suggestion, drawn: bool) -> str:
    groups = "".join(
        f'<div class="ra-role"><span class="ra-small">{escape(role)}</span>'
        f"<div>{''.join(_component_html(each, drawn) for each in members)}</div></div>"
        for role, members in groupby(suggestion.components, key=lambda each: each.role)
    )
    flags = "".join(notice_html(flag.message, flag.kind) for flag in suggestion.flags)
    return (
        f'<div class="ra-suggestion"><p><span class="ra-rank">{answer.suggestions.index(suggestion) + 1}</span> '
        f'<b>{escape(percent(suggestion.probability))}</b> <span class="ra-small">{suggestion.evidence}</span></p>'
        f'<div class="ra-roles">{groups}</div>{flags}</div>'
    )


def _component_html(component: Component, drawn: bool) -> str:
    substance = component.substance
    rank = solvent_rank(substance)
    title = substance.full_name + (f" (CHEM21: {rank})" if rank else "")
    picture = image_html(substance_svg(substance.smiles), substance.full_name) if drawn else ""
    return (
        f'<div class="ra-component" title="{escape(title)}">{picture}'
        f'<b>{escape(substance.name)}</b> <span class="ra-small">{escape(component.chance)}</span></div>'
    )


def _precedent_html(precedent: Precedent) -> str:
    facts = [] if math.isnan(precedent.similarity) else [f"similarity {precedent.similarity:.2f}"]
    if precedent.yield_percent is not None:
        facts.append(f"yield {precedent.yield_percent}%")
    if precedent.patent:
        number = escape(precedent.patent)
        facts.append(
            f'<a href="{precedent.link}" target="_blank" rel="noreferrer">{number}</a>' if precedent.link else number
        )
    if precedent.collection:
        facts.insert(0, f"<b>Your lab</b> ({escape(precedent.collection)})")
    return record_html(precedent.reaction, precedent.names, " · ".join(facts), bool(precedent.collection))


def record_html(reaction: str, title: str, small_html: str, is_own: bool = False) -> str:
    """A card with a recorded reaction."""
    return (
        f'<section class="ra-card ra-precedent{" ra-own" * is_own}">'
        f"{image_html(reaction_svg(quick_alignment(reaction)), reaction)}"
        f'<p><b>{escape(title)}</b><br><span class="ra-small">{small_html}</span></p></section>'
    )


def notices_html(warnings: Sequence[str], notes: Sequence[str] = ()) -> str:
    warning = notice_html(" ".join(warnings), "warning") if warnings else ""
    return f"<div>{warning}{''.join(notice_html(note, 'note') for note in notes)}</div>"


def table_html(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def cell(text: str) -> str:
        return f'<td class="ra-long">{escape(text)}</td>' if len(text) > _LONG_CELL else f"<td>{escape(text)}</td>"

    cells = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return f'<table class="ra-table"><tr>{"".join(f"<th>{escape(title)}</th>" for title in header)}</tr>{cells}</table>'


def image_html(svg: str, description: str) -> str:
    return f'<img alt="{escape(description)}" src="{svg_address(svg)}">'


def svg_address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _swatch(colour: Colour) -> str:
    return f'<span class="ra-swatch" style="background:{css_colour(colour)}"></span>'
