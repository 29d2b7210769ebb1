"""The Tuner node."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Context,
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Summary,
    View,
    listing,
)
from kernelflow.extend.provisional import (
    CHAIN_START,
    PREDICTIVE_MODEL,
    Replay,
    Study,
    ValuesToTry,
    suggested_ranges,
)
from kernelflow_nodes.evaluation.answers import ClassAnswers, answers_of, require_answers
from kernelflow_nodes.evaluation.comparing import compared_columns
from kernelflow_nodes.evaluation.cross_validation import CrossValidator, DecidingMetric
from kernelflow_nodes.evaluation.folds import FoldCount, Sampling, pool_folds
from kernelflow_nodes.evaluation.heat_map import draw_heat_map
from kernelflow_nodes.evaluation.ranges import ValidRanges
from kernelflow_nodes.evaluation.searching import (
    SEARCH_METRICS,
    TRIAL,
    Search,
    Strategy,
    TrialCount,
    best_trial,
    search_summary,
)
from kernelflow_nodes.prepare.strata import ClassColumn


class Tuner(CrossValidator):
    """Finds the best settings for a model by cross-validation, and fits it with them.

    It can vary any setting of the learner, or of a step before it, named as `NODE.SETTING`. Every
    trial fits the whole chain anew in each fold. Without `ranges` it tries what the learner
    suggests. Its model is a pipeline, and takes raw rows. Its best score is a little too good: for
    a fair one, give its model to a Test & Score.
    """

    info = NodeInfo(
        "Tuner",
        "Learn",
        "tune-variant",
        ("tune", "grid search", "random search", "optimization", "hyperparameter", "GridSearchCV"),
    )
    inputs = {"model": Port(PREDICTIVE_MODEL, "From the learner to tune."), "table": CHAIN_START}
    outputs = {
        "model": Port(PREDICTIVE_MODEL, "The best trial's pipeline, fitted on all the rows."),
        "trials": Port(TABLE, "Each trial's values and score."),
    }
    metrics = SEARCH_METRICS
    views = {"heat_map": View("The scores over the varied settings.", draw_heat_map)}
    tolerates_failures = True
    purpose = "tune"

    ranges: Annotated[
        ValidRanges | None, ValuesToTry(), Automatic("those that the learner suggests")
    ] = Field(
        default=None,
        description="The values to try, by setting, like {svm.overlap_penalty: [1, 10, 100]}. A "
        "range has from, to, steps (5), scale (linear or log) and integer (false).",
    )
    strategy: Strategy = "grid"
    trials: TrialCount = 30
    metric: DecidingMetric = None
    folds: FoldCount = 5
    sampling: Sampling = "random"
    column: ClassColumn = None
    seed: int = Field(default=42, description="The same seed gives the same folds and trials.")

    def search(self, learners: Mapping[str, Node]) -> Search:
        ranges = self.ranges or suggested_ranges(learners)
        return Search(ranges, self.strategy, self.trials, self.seed)

    def varied(self, learners: Mapping[str, Node]) -> dict[str, list[Any]]:
        return self.search(learners).varied()

    def configure(self, table: Schema, learners: Mapping[str, Node]) -> Specs:
        self.check_learners(table, learners)
        search = self.search(learners)
        if not search.ranges:
            raise NodeError(
                f"{listing(learners)} suggests nothing to tune. Name a setting in 'ranges'.",
                "ranges",
            )
        search.require_room()
        return {"trials": Schema((TRIAL,), complete=False)}

    def execute(self, context: Context, study: Study) -> Outputs:
        (name,), search = study.models, self.search(study.learners)
        spec = self.whole_model(study, name).spec
        folds = self.deal(context, study, spec)
        identity = self.identity(folds), self.deciding_metric(spec.classifies), self.positive_class
        replays = [
            Replay(trial.label, identity, trial.overrides, folds, model=name)
            for trial in search.iterations()
        ]
        rounds = study.run(context, replays)
        trials = search.conclude(context, rounds, self)
        best = replays[best_trial(rounds, self)].overrides
        refitting = context.part(99, 100)
        model = study.fit(refitting, name, overrides=best)
        context.warnings += (f"With the best values: {one}" for one in refitting.warnings)
        return {"model": replace(model, tuned={**model.tuned, **best}), "trials": trials}

    def replay(self, context: Context, study: Study, replay: Replay) -> Outputs:
        """One trial, in all folds. It gives only its score."""
        folds, parts = replay.data, []
        count = int(folds.max()) + 1
        for fold in range(count):
            own = context.part(fold, count)
            parts.append(self.predict_fold(own, study, replay, folds == fold))
            context.warnings += own.warnings
        pooled = pool_folds(context, parts)
        names = compared_columns(pooled.schema, None, None)
        answers, scored = answers_of(context, pooled, *names, self.positive_class)
        require_answers(answers)
        score = self.score(replay.model, answers, folds[pooled.row_ids[scored]])
        metric = self.deciding_metric(isinstance(answers, ClassAnswers))
        context.record(metric=metric, score=score.mean)
        return {}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        return search_summary(metrics)
