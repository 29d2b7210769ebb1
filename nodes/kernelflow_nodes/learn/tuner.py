"""The Tuner node."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Annotated, Any

import numpy as np
import pandas as pd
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
    Table,
    View,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    CHAIN_START,
    PREDICTIVE_MODEL,
    Choice,
    Replay,
    Round,
    Study,
    ValuesToTry,
    suggested_ranges,
)
from kernelflow_nodes.evaluation.answers import ClassAnswers, answers_of, require_answers
from kernelflow_nodes.evaluation.comparing import compared_columns
from kernelflow_nodes.evaluation.cross_validation import CrossValidator, DecidingMetric
from kernelflow_nodes.evaluation.folds import FoldCount, Sampling, pool_folds
from kernelflow_nodes.evaluation.heat_map import draw_heat_map
from kernelflow_nodes.evaluation.metrics import METRICS, over_folds
from kernelflow_nodes.evaluation.ranges import ValidRanges
from kernelflow_nodes.evaluation.refitting import with_row_ids
from kernelflow_nodes.evaluation.searching import (
    SEARCH_METRICS,
    TRIAL,
    Search,
    Strategy,
    TrialCount,
    best_trial,
    search_summary,
)
from kernelflow_nodes.prepare.strata import SamplingColumn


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
    column: SamplingColumn = None
    seed: int = Field(default=42, description="The same seed gives the same folds and trials.")

    def search(self, learners: Mapping[str, Node]) -> Search:
        ranges = self.ranges or suggested_ranges(learners)
        return Search(ranges, self.strategy, self.trials, self.seed)

    def varied(self, learners: Mapping[str, Node]) -> dict[str, list[Any]]:
        return self.search(learners).varied()

    def choice(self, models: Sequence[str], metrics: Metrics) -> Choice:
        return Choice(models[0], {k: v for k, v in metrics.items() if k not in SEARCH_METRICS})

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
        if self.strategy == "grid" and self.trials != Tuner().trials:
            context.warn("'trials' has no effect unless 'strategy' is random.")
        identity = self.identity(folds), self.deciding_metric(spec.classifies), self.positive_class
        replays = [
            Replay(trial.label, identity, trial.overrides, (folds, None), model=name)
            for trial in search.iterations()
        ]
        rounds = _run_on_same_rows(context, study, replays)
        trials = search.conclude(context, rounds, self)
        best = replays[best_trial(rounds, self)].overrides
        refitting = context.at(0.99)
        model = study.fit(refitting, name, overrides=best)
        context.warnings += (f"With the best values: {one}" for one in refitting.warnings)
        return {"model": replace(model, tuned={**model.tuned, **best}), "trials": trials}

    def replay(self, context: Context, study: Study, replay: Replay) -> Outputs:
        """One trial, in all folds. It gives its score, and which rows that is of."""
        (folds, wanted), parts = replay.data, []
        count = int(folds.max()) + 1
        for fold in range(count):
            own = context.part(fold, count)
            parts.append(self.predict_fold(own, study, replay, folds, fold))
            context.warnings += own.warnings
        pooled = pool_folds(context, parts)
        pooled = pooled if wanted is None else pooled.take(wanted[pooled.row_ids])
        actual, predicted = compared_columns(pooled.schema, None, None)
        named = with_row_ids(pooled, study)
        answers, scored = answers_of(context, named, actual, predicted, self.positive_class)
        require_answers(answers)
        metric, places = (
            self.deciding_metric(isinstance(answers, ClassAnswers)),
            pooled.row_ids[scored],
        )
        self.review_positive(context, metric, answers)
        score = self.defined(
            replay.model, metric, over_folds(METRICS[metric], answers, folds[places])
        )
        if METRICS[metric].needs_scores:
            scored &= ~pooled.gaps([predicted])
        truth = pd.util.hash_pandas_object(pooled.column(actual)[scored]).sum()
        context.record(metric=metric, score=score.mean, truth=str(truth))
        rows = np.isin(np.arange(len(folds)), pooled.row_ids[scored])
        return (
            {"rows": Table(pd.DataFrame({"bits": np.packbits(rows)}))}
            if rows.sum() < (folds >= 0).sum()
            else {}
        )

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        return search_summary(metrics)


def _run_on_same_rows(context: Context, study: Study, replays: Sequence[Replay]) -> list[Round]:
    """A trial must not win by leaving out the hard rows, or by shrinking the target."""
    *trials, defaults = study.run(context, replays)
    if len(_truths(trials)) > 1:
        folds = replays[0].data[0]
        common = folds >= 0
        for table in (table for trial in trials for table in trial.outputs.values()):
            assert isinstance(table, Table)
            common &= np.unpackbits(table.column("bits").to_numpy(np.uint8), count=len(folds)) > 0
        if not common.any():
            raise NodeError(
                "No row is scored in every trial, so they cannot be compared. Vary no setting that "
                "changes which rows the study is about.",
                "ranges",
            )
        if common.sum() < (folds >= 0).sum():
            rows = sha256(common.tobytes()).hexdigest()
            again = [
                replace(one, identity=(one.identity, rows), data=(folds, common)) for one in replays
            ]
            *trials, defaults = study.run(context.at(0.99), again)
            context.warn(
                "The trials filter or predict different rows. So that they can be compared, all "
                f"are scored on the {counted(int(common.sum()), 'row')} that every one has."
            )
    if len(_truths(trials)) > 1:
        raise NodeError(
            "The trials have different true values of the target, so their scores cannot be "
            "compared. Vary no setting that chooses or computes the target.",
            "ranges",
        )
    if len(_truths([*trials, defaults])) > 1:
        defaults = Round(defaults.iteration, {}, {}, "It is scored on other rows or values.")
    return [*trials, defaults]


def _truths(rounds: Iterable[Round]) -> set[object]:
    return {one.metrics["truth"] for one in rounds if not one.error}
