"""One model's columns by role, and the rules on missing values and weights."""

from __future__ import annotations

import copy
import operator
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeGuard

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ALWAYS, ONE, Operand, Term, combine, total
from frame_metrics._evaluation.checks import Forbid, finite, require_numbers
from frame_metrics._evaluation.evaluation import Check


@dataclass(frozen=True)
class Role:
    """What an input is to a metric. Each model has a PREDICTION, and all share the other roles."""

    name: str
    # Whether it is any number of columns, given as a list, a selector or an embedding.
    is_many: bool = False

    def takes_labelled(self, spec: object) -> TypeGuard[ColumnsByLabel]:
        """Whether this is several labelled columns, in a form that may have this role."""
        return isinstance(spec, ColumnsByLabel) and (self == PREDICTION or spec._may_be_truth)


TRUTH = Role("truth")
PREDICTION = Role("prediction")
FEATURES = Role("features", is_many=True)


class ColumnsByLabel:
    """The base of what users give for several columns in one role, as `fm.class_scores`."""

    # The public function that makes it, and the error of a metric that needs one column.
    _maker: ClassVar[str]
    _not_here: ClassVar[str]
    _may_be_truth: ClassVar[bool] = False

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        self._columns = columns

    def __repr__(self) -> str:
        return f"{self._maker}({self._columns!r})"

    def _with_columns(self, columns: Mapping[Any, Any]) -> Self:
        changed = copy.copy(self)
        changed._columns = columns
        return changed

    @classmethod
    def _one_of(cls, columns: Mapping[Any, Column], label: Hashable) -> Column:
        """The column for a metric that reads only one, and may have a label in mind."""
        raise MetricsError(cls._not_here)


@dataclass(frozen=True)
class ColumnSet:
    """Several columns in one role, each with a label."""

    labelled: tuple[tuple[Hashable, Column], ...]
    # What the caller gave, or None for a plain list.
    kind: type[ColumnsByLabel] | None = None

    def __hash__(self) -> int:
        # This runs once for each class's summary, so hashing every column would cost classes².
        return hash((len(self.labelled), self.labelled[:1]))


@dataclass(frozen=True)
class Inputs:
    """The columns that a metric reads for one model. A row missing in any of them is left out."""

    by_role: tuple[tuple[Role, Column | ColumnSet], ...]
    weight: Column | None = None
    missing: str = "drop"
    # Columns that options or a call add, such as a threshold for each row.
    others: tuple[Column, ...] = ()
    # Rows outside this condition, such as noise, are neither scored nor missing.
    scope: Term = ALWAYS
    # Columns in which null is a value, such as an item not retrieved, and leaves no row out.
    may_be_null: tuple[Column, ...] = ()

    def given(self, role: Role) -> Column | ColumnSet | None:
        return next((columns for known, columns in self.by_role if known == role), None)

    def column(self, role: Role, label: Hashable = None) -> Column:
        """The one column in a role. Of several, the one that stands for all, or for a label."""
        given = self.given(role)
        if given is None:
            raise MetricsError(f"this call needs the {role.name}. Pass {role.name}=.")
        if isinstance(given, ColumnSet):
            assert given.kind is not None
            return given.kind._one_of(dict(given.labelled), label)
        return given

    def labelled(self, role: Role) -> tuple[tuple[Hashable, Column], ...]:
        """The columns in a role with their labels, or nothing if it has only a plain one."""
        given = self.given(role)
        return given.labelled if isinstance(given, ColumnSet) else ()

    def columns_in(self, role: Role) -> tuple[Column, ...]:
        given = self.given(role)
        if isinstance(given, Column):
            return (given,)
        return tuple(column for _, column in self.labelled(role))

    @property
    def truth(self) -> Column:
        return self.column(TRUTH)

    @property
    def pred(self) -> Column:
        return self.column(PREDICTION)

    @property
    def features(self) -> tuple[Column, ...]:
        return self.columns_in(FEATURES)

    def including(self, *columns: Column) -> Inputs:
        return replace(self, others=(*self.others, *columns))

    def without(self, role: Role) -> Inputs:
        return replace(self, by_role=tuple(pair for pair in self.by_role if pair[0] != role))

    def having(self, role: Role, column: Column | ColumnSet) -> Inputs:
        """With another column in one of its roles."""
        pairs = ((known, column if known == role else old) for known, old in self.by_role)
        return replace(self, by_role=tuple(pairs))

    @cached_property
    def columns(self) -> list[Column]:
        in_roles = [column for role, _ in self.by_role for column in self.columns_in(role)]
        return [*in_roles, *self.others, *([self.weight] if self.weight else [])]

    @cached_property
    def required(self) -> list[Column]:
        return [column for column in self.columns if column not in self.may_be_null]

    @cached_property
    def complete(self) -> Term:
        return combine(operator.and_, [column.present for column in self.required] or [ALWAYS])

    @cached_property
    def counted(self) -> Term:
        return self.complete & self.scope

    @cached_property
    def used(self) -> Term:
        """The rows that count toward a score. One of zero weight is as good as absent."""
        return self.counted & (self.weight.number > 0) if self.weight else self.counted

    @cached_property
    def row_weight(self) -> Term:
        return self.weight.number if self.weight else ONE

    @cached_property
    def n(self) -> Term:
        return total(1, self.counted)

    @cached_property
    def n_missing(self) -> Term:
        return total(1, ~self.complete)

    @cached_property
    def total_weight(self) -> Term:
        return self.sum(1)

    def sum(self, value: Operand, among: Term = ALWAYS) -> Term:
        """The weighted sum over the used rows that meet a condition."""
        return total(self.row_weight * value, self.used & among)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        checks = []
        if self.missing == "raise":
            message = 'has missing values (null or NaN). Fill them, or pass missing="drop".'
            checks += [Forbid(column, ~column.present, message, ONE) for column in self.required]
        if self.weight:
            require_numbers(self.weight, "a weight")
            message = "holds a negative weight, such as {}. Clip it to 0, or filter such rows out."
            checks.append(Forbid(self.weight, (self.weight.number < 0) & self.complete, message))
            checks.append(finite(self.weight, self.complete, "a weight"))
        return tuple(checks)
