"""Refusals. Each message is written for a chemist: what is wrong, and what to do about it."""


class RAlignError(Exception):
    """Base of every refusal."""


class ReactionError(RAlignError):
    """A reaction cannot be read or makes no chemical sense."""


class TableError(RAlignError):
    """A table cannot be read or written."""


class ModelError(RAlignError):
    """A model folder, a training run or a setting cannot be used."""


class ConstraintError(RAlignError):
    """Fixed, banned or stocked substances are unknown or leave no recipe."""
