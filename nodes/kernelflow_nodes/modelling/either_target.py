"""The base of the learners that predict classes or numbers, by the target's type."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    Learner,
    Outputs,
    PredictiveModel,
    Schema,
    Table,
)
from kernelflow.extend.provisional import MIXED_TYPES


class ClassOrNumberLearner(Learner):
    """It `makes` a classifier, and `makes_for_numbers` a regressor."""

    makes_for_numbers: ClassVar[type[PredictiveModel]]

    target: Annotated[
        str | None,
        ColumnOf(types=MIXED_TYPES),
        Automatic("the last text column, or else the last numeric one"),
    ] = Field(default=None, description="The column of classes or numbers to predict.")
    task: Annotated[
        Literal["classes", "numbers"] | None, Advanced(), Automatic("by the target's type")
    ] = Field(default=None, description="Whether a numeric target holds classes or quantities.")

    @property
    def possible_models(self) -> tuple[type[PredictiveModel], ...]:
        by_task = {"classes": self.makes, "numbers": self.makes_for_numbers}
        return (by_task[self.task],) if self.task else tuple(by_task.values())

    def model_class(self, table: Schema) -> type[PredictiveModel]:
        if self.target in table:
            is_numeric = table[str(self.target)].type is ColumnType.NUMBER
        else:
            is_numeric = all(table[name].predicts for name in table.in_use(ColumnType.TEXT))
        return self.possible_models[-1 if is_numeric else 0]

    def execute(self, context: Context, table: Table) -> Outputs:
        if self.task is None and not self.model_class(table.schema).classifies:
            target = str(self.roles(table.schema).target)
            if table.column(target).nunique() == 2 < len(table):
                context.warn(
                    f"The target '{target}' has just two values, but is predicted as a quantity, "
                    "since it is numeric. Set 'task' to classes, or to numbers to confirm."
                )
        return super().execute(context, table)
