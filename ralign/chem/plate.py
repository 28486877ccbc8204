"""A table of experiments: which columns hold what, and each row as a well."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ralign.chem.agents import as_category, by_role, is_blank, read_agents
from ralign.chem.labels import label_of
from ralign.chem.measurements import read_condition
from ralign.chem.parser import parse_reaction
from ralign.chem.tables import ReactionColumns, Table, column_key
from ralign.chem.traits import traits_of
from ralign.chem.understanding import MappedReaction, understand
from ralign.chem.units import converted, unit_of
from ralign.chem.well import REACTANTS, Well, marked_reactants
from ralign.errors import RAlignError, ReactionError, TableError

_ROLE = re.compile(r"cat(alyst|\b)|ligand|base|solvent|additive|agent|acid|oxidant|reductant|salt|metal|source")
_MIXED = re.compile(r"(re)?agents(smiles)?|conditions")
_NUMBER = re.compile(r"temp|time|duration|conc|molarity|eq(uiv|\b)|load|pressure|mol\s*%|°|volume|scale \(|^t\b|^ph$")
_NOT_A_CONDITION = re.compile(r"split|(\b|_)(id|lot|cas|batch|date|stamp)(\b|_)|timestamp")
_TARGETS = {
    "yield": re.compile(r"yield|conversion|area|result|outcome"),
    "selectivity": re.compile(r"^(d?dg|δ?δg|ee\b|selectivity)"),
}
_PEEK_ROWS = 500


@dataclass(frozen=True)
class Columns:
    """Places in the table's header. Roles and numbers are keyed by the names that a model knows them by."""

    reaction: ReactionColumns
    roles: Mapping[str, int] = field(default_factory=dict)
    numbers: Mapping[str, int] = field(default_factory=dict)
    mixed: tuple[int, ...] = ()
    """Agents of any role together, as patents list them. Work-up agents are cleaned away."""
    structures: Mapping[str, str] = field(default_factory=dict)
    """SMILES for the lab's own names."""
    header: Sequence[str] = ()
    """Where the numbers' titles, and so their units, are not the names that they are keyed by."""


def likely_targets(table: Table, task: str) -> list[int]:
    found = [i for i, title in enumerate(table.header) if _TARGETS[task].search(title.casefold())]
    found = [i for i in found if task in table.header[i].casefold()] or found
    return [i for i in found if column_key(table.header[i]) == task] or found


def target_column(table: Table, task: str, name: str | None = None) -> int:
    if name is not None:
        return table.require(name)
    found = likely_targets(table, task)
    if len(found) == 1:
        return found[0]
    titles = ", ".join(table.header[i] for i in found or range(len(table.header)))
    raise TableError(f"Name the column with the {task} by --target. It may be one of: {titles}.")


def guess_columns(
    table: Table, reaction: str | None = None, beside: Collection[int] = (), needs_reaction: bool = True
) -> Columns:
    """By their titles and, for numbers, their cells. `beside` are columns that are known to be something else."""
    try:
        reaction_place = table.reaction_columns(reaction)
    except TableError:
        if needs_reaction or reaction:
            raise
        reaction_place = ReactionColumns(())
    roles, numbers, mixed = {}, {}, []
    for i, title in enumerate(title.strip().casefold() for title in table.header):
        if i in reaction_place.places or i in beside or _NOT_A_CONDITION.search(title):
            continue
        cells = [row[i] for row in table.rows[:_PEEK_ROWS] if not is_blank(row[i])]
        is_numeric = 2 * sum(read_condition(cell) is not None for cell in cells) > len(cells)
        if _NUMBER.search(title) and (is_numeric or not cells):
            numbers[title] = i
        elif _MIXED.fullmatch(column_key(title)):
            mixed.append(i)
        elif _ROLE.search(title):
            roles[title] = i
    return Columns(reaction_place, roles, numbers, tuple(mixed))


def columns_for(
    table: Table, roles: Collection[str], numbers: Collection[str], reaction: str | None, structures: Mapping[str, str]
) -> Columns:
    """For a model with these roles and numbers. Its temperature_c may be titled T (K)."""
    guess = guess_columns(table, reaction)
    named = {name: place for name in (*roles, *numbers) if (place := table.find(name)) is not None}
    others = {title: i for title, i in guess.numbers.items() if i not in named.values()}
    names = _model_names(others, [name for name in numbers if name not in named])
    return Columns(
        guess.reaction,
        {title: i for title, i in guess.roles.items() if i not in named.values()}
        | {role: named[role] for role in roles if role in named and named[role] not in guess.mixed},
        {names[title]: i for title, i in others.items()} | {name: named[name] for name in numbers if name in named},
        guess.mixed,
        structures,
        table.header,
    )


def numbers_for(given: Mapping[str, float], numbers: Collection[str]) -> dict[str, float]:
    """Under the names, and in the units, of a model with these numbers."""
    names = _model_names(given, numbers)
    return {names[name]: converted(float(value), unit_of(name), unit_of(names[name])) for name, value in given.items()}


def _model_names(titles: Collection[str], numbers: Collection[str]) -> dict[str, str]:
    """For each title, the one of a model's numbers that starts so or is the same quantity; or else itself."""
    names = {}
    for title in titles:
        unit = unit_of(title)
        longer = [each for each in numbers if column_key(each).startswith(column_key(title))]
        alike = [each for each in numbers if unit and (other := unit_of(each)) and other.quantity == unit.quantity]
        names[title] = next((found[0] for found in (longer, alike) if len(found) == 1), title)
    # Of "addition time" and "reaction time", neither may pass for the model's time.
    claims = Counter(names.values())
    return {title: name if claims[name] == 1 else title for title, name in names.items()}


def read_wells(
    rows: Sequence[Sequence[str]], columns: Columns, options: Mapping[str, Collection[str]]
) -> list[Well | RAlignError]:
    """`options` are a model's reagents by role, if the wells are meant for one."""
    wells: list[Well | RAlignError] = []
    for row in rows:
        try:
            wells.append(_well(row, columns, options))
        except RAlignError as error:
            wells.append(error)
    return wells


def well_of(
    reaction: MappedReaction,
    agents: Mapping[str, Collection[str]],
    loose: Collection[str],
    numbers: Mapping[str, float],
    options: Mapping[str, Collection[str]],
) -> Well:
    """`loose` agents, those over the arrow and those of a role that the model lacks get their roles here."""
    kept = {role: list(members) for role, members in agents.items() if role in options or not options}
    others = [smiles for role, members in agents.items() if role not in kept for smiles in members]
    for role, members in by_role([*others, *loose, *read_agents(".".join(reaction.agents))], options).items():
        kept.setdefault(role, []).extend(members)
    return Well(reaction.alignment, {role: " ".join(sorted(set(members))) for role, members in kept.items()}, numbers)


def numbers_in(row: Sequence[str], columns: Columns) -> dict[str, float]:
    numbers = {}
    for name, i in columns.numbers.items():
        if (number := read_condition(row[i], columns.header[i] if columns.header else name, name)) is not None:
            numbers[name] = number
        elif not is_blank(row[i]):
            raise TableError(
                f'"{row[i][:40]}" under {name} is not a number in a known unit. Correct it, or leave the cell empty.'
            )
    return numbers


def reactants_in(row: Sequence[str], columns: Columns) -> dict[str, str]:
    return dict(zip(REACTANTS, marked_reactants(understood(columns.reaction.text(row)).alignment), strict=True))


def _well(row: Sequence[str], columns: Columns, options: Mapping[str, Collection[str]]) -> Well:
    reaction, numbers = understood(columns.reaction.text(row)), numbers_in(row, columns)
    loose = [smiles for i in columns.mixed for smiles in _cleaned(row[i], reaction)]
    return well_of(
        reaction,
        {role: agents_in(columns.structures.get(row[i].strip(), row[i])) for role, i in columns.roles.items()},
        loose,
        numbers,
        options,
    )


@lru_cache(maxsize=512)
def understood(text: str) -> MappedReaction:
    return understand(parse_reaction(text))


@lru_cache(maxsize=20_000)
def agents_in(cell: str) -> tuple[str, ...]:
    """A name that the library lacks is kept as a plain category."""
    try:
        return read_agents(cell)
    except ReactionError:
        return (as_category(cell),)


def _cleaned(cell: str, reaction: MappedReaction) -> Collection[str]:
    label = label_of(cell.strip(), int(traits_of(reaction.alignment))) if cell.strip() else None
    return agents_in(cell) if label is None else [substance.smiles for substance in label]
