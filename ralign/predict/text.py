"""An answer as plain text."""

from ralign.chem.hazards import DISCLAIMER
from ralign.predict.answer import DATA_NOTE, MEANING, Answer, Component, percent
from ralign.predict.estimate import GENERAL_CAVEAT


def text_report(answer: Answer) -> str:
    kind = f"{name}: " if (name := answer.reaction_type) else ""
    lines = [str(answer.reaction), f"{kind}{answer.change}."]
    lines += [f"WARNING: {answer.warning}"] if answer.warning else []
    lines += [f"Note: {note}" for note in answer.notes]
    lines += [f"A {metal} catalyst, in any form: {percent(chance)}" for metal, chance in answer.metals.items()]
    for approach, suggestions in answer.approaches().items():
        lines += ["", approach]
        for each in suggestions:
            rank = answer.suggestions.index(each) + 1
            lines.append(f"{rank:>3}. {percent(each.probability):>4}  {', '.join(map(_component, each.components))}")
            lines.append(f"{'':11}{each.evidence}")
            lines += [f"{'':11}! {flag.message}" for flag in each.flags]
    lines += ["", "Closest precedents"] if answer.precedents else []
    for precedent in answer.precedents:
        recorded_yield = None if precedent.yield_percent is None else f"yield {precedent.yield_percent}%"
        facts = filter(
            None,
            [
                precedent.collection and f"YOUR LAB ({precedent.collection})",
                precedent.names,
                recorded_yield,
                precedent.link or precedent.patent,
            ],
        )
        lines += [f"  {precedent.similarity:.2f}  {precedent.reaction}", f"{'':8}{' | '.join(facts)}"]
    return "\n".join([*lines, "", MEANING, GENERAL_CAVEAT, DISCLAIMER, DATA_NOTE])


def _component(component: Component) -> str:
    return f"{component.name} ({component.role}, {component.chance})"
