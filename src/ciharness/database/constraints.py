"""Reads lists, ranges and lengths out of check constraints."""

import logging
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import NamedTuple

import sqlglot
from sqlglot import exp

log = logging.getLogger(__name__)

_DIALECTS = {"postgresql": "postgres", "mysql": "mysql", "sqlite": "sqlite"}
_COMPARISONS = {exp.EQ: "=", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}


class Rule(NamedTuple):
    column: str
    """In lower case."""
    operator: str
    """`in`, a comparison, or `length` and a comparison."""
    values: tuple[str, ...]


@dataclass(frozen=True)
class Expression:
    """A check constraint or a default, as an engine prints it. One that cannot be parsed says nothing."""

    text: str
    dialect: str

    @cached_property
    def _tree(self) -> exp.Expr:
        try:
            return _bare(sqlglot.parse_one(self.text, read=_DIALECTS[self.dialect]))
        except sqlglot.errors.SqlglotError as error:
            log.debug("Not understood: %s: %s", self.text, error)
            return exp.Null()

    def rules(self) -> list[Rule]:
        """What it demands of single columns in every row. What it demands of several at once is left out."""
        return _rules(self._tree)

    def value(self) -> str | None:
        """The constant that it is, if it is one."""
        return _value(self._tree)

    def columns(self) -> set[str]:
        return {column.name.lower() for column in self._tree.find_all(exp.Column)}

    def texts(self) -> list[str]:
        return [literal.name for literal in self._tree.find_all(exp.Literal) if literal.is_string]

    def sides(self) -> list[str]:
        """Both sides as SQL, if it is an equation."""
        sides = (self._tree.left, self._tree.right) if isinstance(self._tree, exp.EQ) else ()
        return [side.sql(_DIALECTS[self.dialect]) for side in sides]


def number(text: str) -> Decimal | None:
    try:
        return found if (found := Decimal(text)).is_finite() else None
    except InvalidOperation:
        return None


def _bare(node: exp.Expr) -> exp.Expr:
    """Without the brackets, casts and character sets that engines add when they print a constraint."""
    while isinstance(node, exp.Paren | exp.Cast | exp.Introducer):
        node = node.expression if isinstance(node, exp.Introducer) else node.this
    return node


def _value(node: exp.Expr) -> str | None:
    match node := _bare(node):
        case exp.Literal():
            return node.name
        case exp.Boolean():
            return str(node.this).lower()
        case exp.Neg() if inner := _value(node.this):
            return f"-{inner}"
    return None


def _rules(node: exp.Expr) -> list[Rule]:
    match node := _bare(node):
        case exp.And():
            return _rules(node.left) + _rules(node.right)
        case exp.Or():
            return _either(_branches(node))
        case exp.Between():
            return _bound(node.this, ">=", node.args["low"]) + _bound(node.this, "<=", node.args["high"])
        case exp.In():
            return _list(node.this, node.expressions)
        case exp.EQ() if isinstance(node.right, exp.Any):
            return _list(node.left, _bare(node.right.this).expressions)
        case exp.EQ() | exp.GT() | exp.GTE() | exp.LT() | exp.LTE():
            operator = _COMPARISONS[type(node)]
            mirrored = operator.translate(str.maketrans("<>", "><"))
            return _bound(node.left, operator, node.right) or _bound(node.right, mirrored, node.left)
    return []


def _name(node: exp.Expr, *wrappers: type[exp.Expr]) -> str:
    """The column that the node is, perhaps inside these functions. Empty if it is anything else."""
    node = _bare(node)
    if isinstance(node, wrappers):
        return _name(node.this, *wrappers)
    return node.name.lower() if isinstance(node, exp.Column) else ""


def _list(subject: exp.Expr, members: list[exp.Expr]) -> list[Rule]:
    name, values = _name(subject, exp.Lower, exp.Upper), [_value(member) for member in members]
    known = tuple(value for value in values if value is not None)
    return [Rule(name, "in", known)] if name and known and len(known) == len(values) else []


def _bound(subject: exp.Expr, operator: str, limit: exp.Expr) -> list[Rule]:
    subject, value = _bare(subject), _value(limit)
    if is_length := isinstance(subject, exp.Length):
        name = _name(subject.this, exp.Trim)
    elif operator == "=":
        return _list(subject, [limit])
    else:
        name = _name(subject)
    return [Rule(name, "length" * is_length + operator, (value,))] if name and value is not None else []


def _branches(node: exp.Expr) -> list[exp.Expr]:
    node = _bare(node)
    return _branches(node.left) + _branches(node.right) if isinstance(node, exp.Or) else [node]


def _either(branches: list[exp.Expr]) -> list[Rule]:
    """Only `a IS NULL OR <rules on a>` and `a = 1 OR a = 2` say something of one column alone."""

    def is_null_test(branch: exp.Expr) -> bool:
        return isinstance(branch, exp.Is) and isinstance(branch.expression, exp.Null) and not branch.args.get("negate")

    nulls = [_name(branch.this) for branch in branches if is_null_test(branch)]
    others = [_rules(branch) for branch in branches if not is_null_test(branch)]
    found = [rule for branch in others for rule in branch]
    if not found or not all(others) or len({*nulls, *(rule.column for rule in found)}) != 1:
        return []
    if len(others) == 1:
        return found
    if all(rule.operator == "in" for rule in found):
        return [Rule(found[0].column, "in", tuple(value for rule in found for value in rule.values))]
    return []
