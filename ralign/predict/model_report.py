"""What a lab should read before it uses a model trained on its own table."""

from ralign.nn.regression_card import HELD_OUT, NEW_SUBSTRATES, RegressionCard
from ralign.predict.report import notices_html, table_html

_NAMES = {
    "blend": "This model",
    "RAlign alone": "Its networks alone",
    "fingerprint model": "Fingerprint model",
    "mean": "The mean",
}


def report_html(card: RegressionCard) -> str:
    scores = {name: card.evaluations[name] for name in (HELD_OUT, NEW_SUBSTRATES) if name in card.evaluations}
    useless = [name for name, each in scores.items() if each.is_useless]
    warnings = [f"This model is no better than the mean on {' and on '.join(useless)}."] if useless else []
    tables = [
        table_html(
            [f"{name.capitalize()} ({each.rows:,})", "Mean error", "RMSE", "R²"],
            [[_NAMES[method], f"{e.mae:.2g}", f"{e.rmse:.2g}", f"{e.r2:.2f}"] for method, e in each.methods.items()],
        )
        for name, each in scores.items()
    ]
    notes = (
        [] if NEW_SUBSTRATES in scores else ["Its error on new substrates was not measured: that takes three or more."]
    )
    notes += [f"{name.capitalize()}: {value}" for name, value in card.data.items()]
    return f'<div class="ra-model-report">{notices_html(warnings)}{"".join(tables)}{notices_html((), notes)}</div>'
