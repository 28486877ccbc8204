"""An evaluation as plain text."""

from ralign.nn.card import Evaluation


def evaluation_text(evaluation: Evaluation) -> str:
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
        f"Counted as misses: {evaluation.inexpressible} rows with an agent outside the library, "
        f"{evaluation.unreadable} whose reaction was refused."
    )
    return "\n".join(lines)
