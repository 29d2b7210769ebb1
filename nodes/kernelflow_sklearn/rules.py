"""What each parameter may be. scikit-learn's own way to say that is private."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Rule(NamedTuple):
    wanted: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.wanted}, or {other.wanted}", lambda v: self.allows(v) or other.allows(v)
        )


def number(wanted: str, allows: Callable[[Any], bool]) -> Rule:
    return Rule(wanted, lambda value: isinstance(value, Real) and allows(value))


def whole(least: int) -> Rule:
    return Rule(
        f"a whole number from {least} on", lambda v: isinstance(v, Integral) and int(v) >= least
    )


def one_of(*words: str) -> Rule:
    return Rule(" or ".join(map(repr, words)), lambda v: isinstance(v, str) and v in words)


FLAG = Rule("True or False", lambda value: isinstance(value, bool | np.bool_))
FINITE = number("a finite number", math.isfinite)
POSITIVE = number("a number above 0", lambda value: 0 < value < math.inf)
NOT_NEGATIVE = number("a number of 0 or more", lambda value: 0 <= value < math.inf)
FRACTION = number("a number above 0 and at most 1", lambda value: 0 < value <= 1)


def check_parameters(owner: object, rules: Mapping[str, Rule]) -> None:
    """Refuse the first of the owner's parameters that breaks its rule."""
    for name, value in vars(owner).items():
        if name in rules and not rules[name].allows(value):
            raise ValueError(
                f"The {name!r} parameter of {type(owner).__name__} must be {rules[name].wanted}. "
                f"Got {value!r} instead."
            )
