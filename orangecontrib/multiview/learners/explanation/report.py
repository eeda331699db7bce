"""All that Explain Stack shows. Each part is computed when it is first asked for."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table
from scipy.special import softmax

from ...core.data.gaps import gaps_of
from ...core.explanation.importance import Importances, against_the_others, importances
from ...core.explanation.stability import Stability, stability
from ...core.explanation.stack import StackExplainer
from ...core.parallel import Progress, no_progress
from ...core.prediction.profile import dead_view_notes
from ...core.stacking.stack import Stack
from ..data.training import Training, readable
from ..prediction.report import absent_choice, stack_model
from ..prediction.summary import Match
from ..views.marks import views_by_column, with_only
from .stability import notes_on_absence
from .tables import feature_table

NO_VIEW = "In no view"


class RowStory(NamedTuple):
    """The way to one row's prediction, on the scale of the contributions. The last axis is the outputs."""

    prior: np.ndarray
    base: np.ndarray
    values: np.ndarray  # shape (n_features, n_outputs)
    ends: np.ndarray  # the prior and the prediction, as probabilities or numbers
    cells: Table  # the row


class ExplanationReport:
    """A stack, and data in which to explain it. Features are those that the stack uses."""

    def __init__(self, model: Any, data: Table, absent: str = "error") -> None:
        self.model, self.data = stack_model(model), data
        if not len(data):
            raise ValueError("The data has no rows to explain.")
        absent = absent_choice(model, absent)
        self.aligned = model.align(data, absent)
        self.features, self.labels = model.features_of(self.aligned), model.stack.held_out.data.target.labels
        self.explainer = StackExplainer.of(model.stack, self.features)
        in_views = views_by_column(model.views)
        self.views = [in_views.get(name, [NO_VIEW])[0] for name in self.features.names]
        self.warnings = dead_view_notes(
            model.stack.profile.dead_rows(self.features) if model.stack.profile else {}
        )
        match = Match.of(model, data)._replace(respelled=[])
        self.warnings += match.notes(self.features.names, model.stack.needs.views, absent)
        if gaps_of(self.features.numbers) is not None:
            with suppress(ValueError):  # new data often has no targets to compare its gaps with
                self.warnings += notes_on_absence(self._training())
        self.importances: Importances | None = None
        self.stability: Stability | None = None
        self.stories: dict[int, RowStory] = {}

    def find_importances(self, progress: Progress = no_progress) -> None:
        """Set `importances`."""
        self.importances = self.importances or importances(self.model.stack, self.features, progress)

    def find_stability(self, progress: Progress = no_progress) -> None:
        """Set `stability`, by refitting the model's stack on subsamples of the data."""
        if self.stability is not None:
            return
        fitted, data = self.model.stack, self._training().data
        stack = Stack(fitted.members, fitted.combinations.combiner, fitted.pass_through, n_jobs=fitted.n_jobs)
        if (trainer := self.model._trainer) is not None:  # a saved model has forgotten how rows were held out
            stack = replace(stack, blending=trainer.blending, k=trainer.k)
        self.stability = stability(stack, data, fitted.combinations.seed, progress=progress)

    def _training(self) -> Training:
        marks = self.model.marks
        for name in (*(variable.name for variable in self.model.domain.class_vars), *marks.roles):
            if name not in self.aligned.domain:
                raise ValueError(
                    f"Test stability trains the stack again, so the data needs '{name}'. Connect the "
                    "training data, or untick Test stability."
                )
        return Training.of(readable(self.aligned, marks), marks, self.model._used)

    def find_story(self, row: int) -> None:
        """Add the row to `stories`."""
        if row in self.stories:
            return
        ((_, (values, base)),) = self.explainer.in_parts(self.features.take(np.array([row])))
        prior, result = self.model.stack.held_out.data.prior, values[0].sum(axis=0) + base[0]
        if len(self.labels):
            starts = self.explainer.logits(np.array([prior, softmax(base[0])]), np.finfo(float).tiny)
            result = softmax(result)
        else:
            starts = np.array([prior, base[0]])
        factor = against_the_others(len(prior))
        self.stories[row] = RowStory(
            starts[0] * factor,
            starts[1] * factor,
            values[0] * factor,
            np.array([prior, result]),
            self.aligned[row : row + 1],
        )

    def importance_table(self, with_stability: bool) -> Table | None:
        """Return a row for each feature, from the most important down."""
        if self.importances is None:
            return None
        columns = self.importances.columns(self.labels)
        if with_stability and self.stability is not None:
            columns |= {"Stability": self.stability.shares, "Reliable": self.stability.reliable}
        used = list(range(len(self.views)))
        table = feature_table(columns, self.features.attributes, used, self.model.views)
        return table[np.argsort(-columns["Importance"], kind="stable")]

    def contribution_table(self, output: int) -> Table | None:
        """Return the rows that were explained, with each feature's contribution in place of its value."""
        if (found := self.importances) is None:
            return None
        values = (
            found.values[:, :, output].astype(float) * found.unit * against_the_others(found.values.shape[2])
        )
        rest = with_only(self.aligned, [])[found.rows]
        attributes = [ContinuousVariable(name) for name in self.features.names]
        domain = Domain(attributes, rest.domain.class_vars, rest.domain.metas)
        table = Table.from_numpy(domain, values, rest.Y.copy(), rest.metas.copy(), ids=rest.ids)
        table.name = "Contributions"
        return table
