"""What `evaluate_views` returns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ...core.evaluation import sentences
from ...core.evaluation.comparison import STACK, Comparison
from ...core.evaluation.intervals import Estimate
from ...core.evaluation.notes import notes, on_known_subjects
from ...core.evaluation.permutation import ChanceTest
from ...core.evaluation.risk_groups import RiskGroups, TestedRisks
from ...core.exceptions import quoted
from ...core.targets import Score
from ..data.predictions import with_predictions, with_risk_groups
from ..data.tables import labelled_table
from .breakdowns import Breakdown
from .scores import score_table, table_of, with_margins


@dataclass(frozen=True)
class ViewEvaluation:
    """The result of `evaluate_views`.

    The models are each view alone, then "Concatenated", "Average" and "Stack". Intervals are at 95%, and a
    margin is the distance to an interval's farther end. A gain is positive whichever way its score runs.
    Methods that take the name of a score use log loss, squared error or IBS by default.

    Attributes
    ----------
    results : Results
        The held-out predictions, for Confusion Matrix, ROC Analysis and Orange's scorers.
    by_class, agreement, by_group : Breakdown
        Scores by class, by pair of models and by subject. Without subjects, `by_group` is None.
    method : str
        A few words on the outer folds.
    methods : str
        A Methods paragraph on what ran, followed by its references.
    lacking : dict
        For each view, the number of rows that lack it.

    Examples
    --------
    >>> from Orange.data import Table
    >>> from orangecontrib.multiview import assign_views, evaluate_views
    >>> iris = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal*"})
    >>> evaluation = evaluate_views(iris, k=3, baseline="sepal", permutations=99)
    >>> evaluation.chance["AUC"], evaluation.p_value, evaluation.baseline_gain("CA").low > 0
    (0.5, 0.01, True)
    """

    results: Results
    by_class: Breakdown
    agreement: Breakdown
    by_group: Breakdown | None
    method: str
    methods: str
    lacking: dict[str, int]
    comparison: Comparison
    chance_test: ChanceTest | None
    risks: TestedRisks | None = None  # only for survival
    n_known_subjects: int = 0  # those that folds in time order both train and test on

    def score_named(self, name: str | None = None) -> Score:
        """Return what is known of a score; by default, of the one that the verdict rests on."""
        target = self.comparison.scoring.target
        by_name = {score.name: score for score in target.all_scores}
        if name is not None and name not in by_name:
            raise ValueError(f"There is no score '{name}'. The scores are {quoted(by_name)}.")
        return by_name[name or target.deciding_score]

    @property
    def views(self) -> list[str]:
        """The data's views, in their order."""
        return list(self.lacking)

    @property
    def score_names(self) -> list[str]:
        """The columns of `scores`."""
        return [score.name for score in self.comparison.scoring.scores if score.listed]

    @cached_property
    def scores(self) -> Table:
        """A row for each model, and a column for each score."""
        return score_table("Scores", "Model", self.comparison.scores, self.score_names, "value")

    @cached_property
    def margins(self) -> Table:
        """The margins of `scores`."""
        return score_table("Margins", "Model", self.comparison.scores, self.score_names, "margin")

    @cached_property
    def intervals(self) -> Table:
        """`scores`, followed by the ends of their intervals: "AUC low", "AUC high" and so on."""
        return score_table(
            "Scores", "Model", self.comparison.scores, self.score_names, "value", "low", "high"
        )

    @property
    def chance(self) -> dict[str, float]:
        """What guessing scores, by the score's name."""
        return {name: self.comparison.chance[name] for name in self.score_names}

    @property
    def p_value(self) -> float | None:
        """Of the stack's test against chance; None without permutations."""
        return self.chance_test.p_value if self.chance_test else None

    @property
    def verdict(self) -> str:
        """Whether the stack beats the best single view and concatenation, and by how much."""
        return self.findings[0]

    def baseline_gain(self, score: str | None = None) -> Estimate | None:
        """Return the stack's gain over the baseline as (value, low, high), or None without a baseline."""
        baseline = self.comparison.baseline
        return baseline.gain[self.score_named(score).name] if baseline else None

    @property
    def findings(self) -> list[str]:
        """The verdict, then a text each on the baseline and on chance if those were asked for."""
        return self.findings_in()

    def findings_in(self, score: str | None = None) -> list[str]:
        """Return `findings`, with the gain over the baseline also in this score.

        For survival, every gain is also given in a C: in this score if it is one, and else in Harrell's.
        """
        deciding = self.score_named()
        others = [] if score in (None, deciding.name) else [self.score_named(score)]
        if self.risks:
            others = others or [self.score_named(self.score_names[0])]
        findings = [sentences.verdict(self.comparison, deciding, others if self.risks else [])]
        if self.comparison.baseline:
            findings.append(sentences.on_baseline(self.comparison, deciding, others))
        if self.chance_test:
            findings.append(sentences.on_chance(self.chance_test))
        return findings

    @property
    def notes(self) -> list[str]:
        """What a reader must know in order not to misread the figures."""
        return on_known_subjects(self.n_known_subjects) + notes(self.comparison)

    @property
    def absence(self) -> Table | None:
        """For each view that some rows lack, the scores of guessing from that fact alone; or None."""
        absence = self.comparison.absence
        return (
            score_table("Absence", "View", absence, self.score_names, "value", "low", "high")
            if absence
            else None
        )

    @property
    def where_present(self) -> Table | None:
        """For each view that some rows lack, its accuracy, R2 or C on the rows that have it; or None."""
        if not (found := self.comparison.where_present):
            return None
        name = self.comparison.scoring.target.headings[1]
        numbers = np.array([[size, *estimate] for size, estimate in found.values()])
        columns = ["Rows", name, f"{name} low", f"{name} high"]
        return labelled_table("Where present", columns, numbers, {"View": list(found)})

    def contributions_in(self, score: str | None = None) -> Table:
        """Return a row for each view, with "Unique" and "Shapley" and their margins."""
        name, found = self.score_named(score).name, self.comparison
        unique, shapley = ([each[name] for each in part.values()] for part in (found.unique, found.shapley))
        columns = with_margins("Unique", unique) | with_margins("Shapley", shapley)
        return table_of("Contributions", columns, {"View": list(found.unique)})

    @cached_property
    def contributions(self) -> Table:
        """`contributions_in` the loss."""
        return self.contributions_in()

    @property
    def all_views_gain(self) -> tuple[float, float] | None:
        """What Auto on all views takes off the loss, and its margin."""
        gain = self.comparison.all_views and self.comparison.all_views[self.score_named().name]
        return (gain.value, gain.margin) if gain else None

    def best_subsets_in(self, score: str | None = None) -> Table:
        """Return a row for each number of views: the best subset, its score, and its gain over all views."""
        name, subsets = self.score_named(score).name, self.comparison.best_subsets
        views = [subset.views for subset in subsets]
        added = [[view for view in new if view not in old] for old, new in pairwise([[], *views])]
        columns: dict[str, list[float]] = {
            "Size": [*map(len, views)],
            **with_margins(score or "Loss", [subset.scores[name] for subset in subsets]),
            "Share of folds": [subset.share for subset in subsets],
            **with_margins("Gain", [subset.gain[name] for subset in subsets]),
        }
        texts = {"Views": [*map(", ".join, views)], "Added": [*map(", ".join, added)]}
        return table_of("Best subsets", columns, texts)

    @cached_property
    def best_subsets(self) -> Table:
        """`best_subsets_in` the loss."""
        return self.best_subsets_in()

    def advice(self, score: str | None = None) -> str:
        """Return a sentence on which views can be dropped, and at what cost in a score."""
        return sentences.on_fewer_views(self.comparison, self.score_named(score))

    @cached_property
    def subject_scores(self) -> Table | None:
        """A row for each subject: its rows, the stack's scores, and `by_group` for each other model."""
        if (by_group := self.by_group) is None:
            return None
        scoring, codes = self.comparison.scoring, by_group.column_of_prediction
        assert codes is not None
        sizes, listed = np.bincount(codes), [score.listed for score in scoring.scores]
        places = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
        scores = [scoring.of_rows(self.comparison.predictions[STACK], rows)[listed] for rows in places]
        others = [f"{by_group.score} of {model}" for model in self.results.learner_names[:-1]]
        numbers = np.column_stack([sizes / scoring.design.repeats, scores, by_group.values[:-1].T])
        columns = ["Rows", *self.score_names, *others]
        return labelled_table("Subject scores", columns, numbers, {"Subject": by_group.columns})

    def risk_groups(self, n_groups: int = 2) -> RiskGroups:
        """Return the tested rows of survival data in groups of the stack's risk, with a log-rank test."""
        if self.risks is None:
            raise ValueError("Only survival data has risk groups.")
        return self.risks.groups(n_groups)

    def predictions(self) -> Table:
        """Return `results.data`, with each model's prediction for each row. Repeated folds are averaged."""
        results = self.results
        stacked = results.predicted[:, :, None] if results.probabilities is None else results.probabilities
        totals = np.zeros((len(stacked), len(results.data), stacked.shape[2]))
        np.add.at(totals.swapaxes(0, 1), results.row_indices, stacked.swapaxes(0, 1))
        counts = np.bincount(results.row_indices, minlength=len(results.data))
        means = totals / np.where(counts > 0, counts, np.nan)[:, None]
        table = with_predictions(
            results.data, results.domain.class_var, dict(zip(results.learner_names, means, strict=True))
        )
        if self.risks is None:
            return table
        groups, codes = self.risk_groups(), np.full(len(table), np.nan)
        codes[groups.rows] = groups.codes
        return with_risk_groups(table, codes, len(groups.names))
