"""An evaluation as plain text."""

from ralign.nn.card import Evaluation
from ralign.nn.regression_card import Scores


def evaluation_text(evaluation: Evaluation | Scores) -> str:
    return _scores_text(evaluation) if isinstance(evaluation, Scores) else _accuracy_text(evaluation)


def _scores_text(scores: Scores) -> str:
    methods = scores.methods
    lines = ["The model is no better than the mean here."] if scores.is_useless else []
    lines.append(f"{f'{scores.rows:,} rows':<22}{'R²':>8}{'MAE':>8}{'RMSE':>8}")
    lines += [f"  {name:<20}{each.r2:8.3f}{each.mae:8.3g}{each.rmse:8.3g}" for name, each in methods.items()]
    if scores.coverage is not None:
        lines.append(
            f"{scores.coverage:.0f}% lie in their 90% interval. {scores.outside_domain:,} are outside the model's "
            f"domain, and {scores.unreadable:,} more have no result or could not be read."
        )
    return "\n".join(lines)


def _accuracy_text(evaluation: Evaluation) -> str:
    lines = []
    for name, part in evaluation.slices.items():
        for subject, methods in part.accuracy.items():
            ranks = "".join(f"{rank:>8}" for rank in next(iter(methods.values())))
            lines.append(f"{f'{subject.capitalize()}, {name} ({part.rows:,})':<46}{ranks}")
            for method, scores in methods.items():
                lines.append(f"  {method:<44}" + "".join(f"{score:8.1f}" for score in scores.values()))
            lines.append("")
    errors = ", ".join(f"{name} {points}" for name, points in evaluation.calibration_error.items())
    lines.append(f"Expected calibration error in points: {errors}.")
    lines.append(
        f"Counted as misses: {evaluation.inexpressible} rows with an agent that the model cannot express, "
        f"{evaluation.unreadable} whose reaction was refused."
    )
    return "\n".join(lines)
