"""Refusals. Each message is written for a chemist: what is wrong, and what to do about it."""


class RAlignError(Exception):
    """Base of every refusal."""


class ReactionError(RAlignError):
    """A reaction cannot be read or makes no chemical sense."""


class TableError(RAlignError):
    """A table cannot be read or written."""


class ColumnChoiceError(TableError):
    """The reaction could be in several columns. Each of `candidates` is a value for `column`."""

    def __init__(self, candidates: list[str]) -> None:
        super().__init__(candidates)
        self.candidates = candidates

    def __str__(self) -> str:
        return f"It is not clear where the reaction is. Say so with --column. It may be: {', '.join(self.candidates)}."


class ModelError(RAlignError):
    """A model folder, a training run or a setting cannot be used."""


class ConstraintError(RAlignError):
    """Fixed, banned or stocked substances are unknown or leave no recipe."""
