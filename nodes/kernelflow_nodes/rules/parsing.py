"""From the text of rules to a tree for each."""

from collections.abc import Iterator
from typing import NamedTuple

from kernelflow.extend import NodeError
from kernelflow_nodes.formula.parsing import MAX_DEPTH
from kernelflow_nodes.rules.tokens import Token, tokens

COMPARISONS = ("=", "<", "<=", ">", ">=")
# The loosest first.
CONNECTIVES = ("OR", "XOR", "AND")


class Term(NamedTuple):
    """A value, or an operator with what it works on."""

    token: Token
    operands: tuple["Term", ...] = ()

    @property
    def sign(self) -> str:
        return self.token.text if self.token.kind == "sign" else ""

    def parts(self) -> Iterator["Term"]:
        """Itself, and all within it."""
        yield self
        for operand in self.operands:
            yield from operand.parts()


class Rule(NamedTuple):
    condition: Term
    outcome: Term


def parse_rules(text: str) -> list[Rule]:
    rules = [
        _Parser(line, number).rule()
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.lstrip().startswith("//")
    ]
    if not rules:
        raise NodeError("There is no rule yet. Write one like $age$ >= 18 => TRUE.", "rules")
    return rules


class _Parser:
    def __init__(self, rule: str, line: int) -> None:
        self._ahead = list(tokens(rule, line))[::-1]

    def rule(self) -> Rule:
        condition = self._condition(0, 0)
        self._require("=>", "=> and an outcome")
        outcome = self._value()
        if self._ahead[-1].kind != "end":
            raise self._expected("the end of the rule", "An outcome is one value or column.")
        return Rule(condition, outcome)

    def _accept(self, *signs: str) -> Token | None:
        token = self._ahead[-1]
        return self._ahead.pop() if token.kind == "sign" and token.text in signs else None

    def _require(self, sign: str, what: str) -> None:
        if not self._accept(sign):
            raise self._expected(
                what, "Join conditions with AND or OR, and write 1.5 with a point."
            )

    def _expected(self, what: str, cure: str) -> NodeError:
        token = self._ahead[-1]
        if token.kind == "end":
            return token.mistake(
                f"The line ends where {what} should follow. A rule takes one line."
            )
        return token.mistake(f"Expected {what}, not '{token.text[:40]}'. {cure}")

    def _condition(self, level: int, depth: int) -> Term:
        if level == len(CONNECTIVES):
            return self._simple_condition(depth)
        operands, joint = [self._condition(level + 1, depth)], None
        while token := self._accept(CONNECTIVES[level]):
            joint = token
            operands.append(self._condition(level + 1, depth))
        return Term(joint, tuple(operands)) if joint else operands[0]

    def _simple_condition(self, depth: int) -> Term:
        if depth > MAX_DEPTH:
            raise self._ahead[-1].mistake(f"A rule may nest {MAX_DEPTH} levels deep. Split it up.")
        if self._accept("("):
            inner = self._condition(0, depth + 1)
            self._require(")", "a closing bracket")
            return inner
        if token := self._accept("NOT"):
            return Term(token, (self._simple_condition(depth + 1),))
        if token := self._accept("MISSING"):
            if self._ahead[-1].kind != "column":
                raise self._expected("a column", "Write MISSING $its name$.")
            return Term(token, (self._value(),))
        left = self._value()
        if token := self._accept(*COMPARISONS, "LIKE", "MATCHES"):
            return Term(token, (left, self._value()))
        if token := self._accept("IN"):
            return Term(token, (left, *self._list()))
        if token := self._accept("NOT", "MISSING"):
            raise token.mistake(f"{token.text} goes first: NOT $a$ IN (1, 2), or MISSING $a$.")
        return left

    def _list(self) -> Iterator[Term]:
        if not self._accept("("):
            raise self._expected("a list in brackets", 'Write $a$ IN ("x", "y").')
        yield self._value()
        while self._accept(","):
            yield self._value()
        if not self._accept(")"):
            raise self._expected("a comma or a closing bracket", 'Write $a$ IN ("x", "y").')

    def _value(self) -> Term:
        if token := self._accept("TRUE", "FALSE"):
            return Term(token)
        if self._ahead[-1].kind in ("sign", "end"):
            raise self._expected("a value", 'Write a $column$, a number, "text", TRUE or FALSE.')
        return Term(self._ahead.pop())
