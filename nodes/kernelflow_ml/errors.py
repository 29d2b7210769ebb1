"""What a learner raises when it cannot fit. Each message gives the cause and the cure."""


class FitError(ValueError):
    """The data and settings allow no model."""


class InfeasibleNu(FitError):
    """The smaller of two classes is too small for this ν.

    `classes` holds the two class codes, with None for "the rest"; ν may be at most `bound`.
    """

    def __init__(self, classes: tuple[int, int | None], bound: float) -> None:
        super().__init__(classes, bound)
        self.classes = classes
        self.bound = bound

    def __str__(self) -> str:
        return (
            f"nu is too large for {_describe(self.classes)}, because their sizes differ too much. "
            f"Use a nu below {self.bound:.4g}, or an overlap penalty instead."
        )


class Inseparable(FitError):
    """A hard margin was asked for, but the kernel cannot separate these two classes."""

    def __init__(self, classes: tuple[int, int | None]) -> None:
        super().__init__(classes)
        self.classes = classes

    def __str__(self) -> str:
        return (
            f"No hard margin separates {_describe(self.classes)}: they overlap. "
            "Use a finite overlap penalty, or a more flexible kernel."
        )


def _describe(classes: tuple[int, int | None]) -> str:
    first, second = classes
    return f"class {first} and " + ("the rest" if second is None else f"class {second}")
