"""Knowledge chunks in three steps: make items, enumerate their combinations, and weigh those."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..base import LARGEST_FLOAT32, seed_from
from ..data.dataset import Dataset
from ..data.duplicates import mark_copies
from ..data.validation import check_magnitude
from ..evaluation.telling import Telling, find_telling
from ..exceptions import counted
from ..parallel import Progress, map_on_threads, no_progress, part_of, shared, single_threaded_blas
from ..splitters import Fold
from .enumeration import Chunk, Enumeration, enumerate_chunks, modelled_classes
from .fitted import FittedChunks, probabilities
from .items import Item
from .preprocessing import Schema, methods_by_column, presence_items
from .settings import ChunkSettings
from .strength import UNTESTED, best_step, strength_folds, strengths_below
from .weights import Regression, signed_values

#: About this share of the time goes to the search, and the rest to the weights.
SEARCHING = 0.6
#: Each class takes two searches and a regression in every fold.
MOST_CLASSES = 100
#: With fewer, a fold is mostly Python, and threads would only fight over the GIL.
FEWEST_ROWS_FOR_THREADS = 1000
ABOUT_ABSENCE = (
    "A chunk is false where a value is missing, so its confidence may be high for that reason alone. "
    "To judge the values, use only the rows that have them."
)


class ChunkWarning(UserWarning):
    """The search stopped short or found nothing, the penalty could not be tested, or gaps tell the class."""


def fit_chunks(
    settings: ChunkSettings, schema: Schema, data: Dataset, progress: Progress = no_progress
) -> FittedChunks:
    """The model of all of `data`."""
    check_magnitude(data.features, LARGEST_FLOAT32)
    if (n_classes := np.count_nonzero(data.prior)) > MOST_CLASSES:
        raise ValueError(
            f"The target has {n_classes} classes, and the limit for chunks is {MOST_CLASSES}. "
            "Merge some classes."
        )
    if schema.opinions and len(schema.views) < 2:  # a stack refits for rows that have only one view
        settings = replace(settings, across_views=False)
    if settings.across_views and len(schema.views) < 2:
        raise ValueError(
            f"Chunks cannot span views, because the data has {counted(len(schema.views), 'view')}. "
            "Mark two or more in View Splitter, or untick 'Must span two or more views'. "
            "In a script, give views or leave out across_views."
        )
    with single_threaded_blas():
        model = _Fit(settings, schema, mark_copies(data), seed_from(settings.random_state)).run(progress)
    for note in model.notes:
        warnings.warn(note, ChunkWarning, stacklevel=3)
    progress(1)
    return model


@dataclass(frozen=True)
class _Fit:
    settings: ChunkSettings
    schema: Schema
    data: Dataset
    seed: int

    @cached_property
    def codes(self) -> list[int]:
        return modelled_classes(self.data)

    @cached_property
    def methods(self) -> list[list[str]]:
        return methods_by_column(self.settings.preproc, self.schema)

    @cached_property
    def class_weights(self) -> np.ndarray:
        return self.settings.class_weights(self.data)

    @cached_property
    def telling(self) -> Telling:
        return find_telling(self.data, self.schema.views, self.seed)

    @cached_property
    def presences(self) -> list[Item]:
        return presence_items(self.telling.absences, self.data)

    def run(self, progress: Progress) -> FittedChunks:
        data = self.data
        folds = strength_folds(data, self.settings.cv, self.seed) if self.settings.solver else []
        share = 1 / (len(folds) + 1)

        # Steps 1 and 2.
        found = self._enumerate(data, part_of(progress, 0, share * SEARCHING))

        # Step 3.
        weights = {code: (np.ones(len(chunks)), 0.0) for code, chunks in found.chunks.items()}
        strength = None
        if self.settings.solver:
            last_part = 1 - share * (1 - SEARCHING)
            strengths = self._strengths(found, folds, part_of(progress, share * SEARCHING, last_part))
            paths = self._paths(found, data, strengths, part_of(progress, last_part, 1))
            weights = {code: path[-1] for code, path in paths.items()}
            strength = float(strengths[-1]) if any(found.chunks.values()) else None

        chunks, signed = _in_order(found, weights)
        notes = self.telling.notes(ABOUT_ABSENCE) + _notes(
            found,
            any(size.any() for size, _ in weights.values()),
            untested=strength is not None and not folds,
        )
        about_data = data.target.labels, data.prior, self.schema, found.item_names
        return FittedChunks(chunks, signed, found.totals, *about_data, strength, found.exact_up_to, notes)

    def _enumerate(self, data: Dataset, progress: Progress) -> Enumeration:
        return enumerate_chunks(
            data, self.codes, self.schema, self.methods, self.settings, progress, self.presences
        )

    def _row_weights(self, data: Dataset) -> np.ndarray:
        return self.class_weights[data.y] * (1 if data.weights is None else data.weights)

    def _regression(self, found: Enumeration, data: Dataset, code: int) -> Regression:
        cells, intercept = data.features.numbers, self.settings.fit_intercept
        return Regression(found.chunks[code], cells, data.y == code, self._row_weights(data), intercept)

    def _paths(
        self, found: Enumeration, data: Dataset, strengths: np.ndarray, progress: Progress
    ) -> dict[int, list[tuple[np.ndarray, float]]]:
        """For each class, the weights and the intercept at each strength."""
        paths = {}
        for done, code in enumerate(self.codes):
            may_stop = partial(progress, done / len(self.codes))
            paths[code] = [
                *self._regression(found, data, code).path(strengths, self.settings.l1_ratio, may_stop)
            ]
        return paths

    def _strengths(self, found: Enumeration, folds: Sequence[Fold], progress: Progress) -> np.ndarray:
        """Return the penalty's strengths in falling order, down to the best one on held-out rows."""
        data, pull = self.data, 0.0
        for code in self.codes:
            progress(0)
            pull = max(pull, self._regression(found, data, code).strongest_pull)
        if pull < 1e-12:  # no weight on any chunk would lower the loss
            return np.ones(1)
        strengths = strengths_below(pull, self.settings.l1_ratio)
        if not folds:
            return strengths[strengths >= UNTESTED * pull]
        tasks = [
            (fold, strengths, part) for fold, part in zip(folds, shared(progress, len(folds)), strict=True)
        ]
        n_jobs = None if len(data) >= FEWEST_ROWS_FOR_THREADS else 1
        margins = map_on_threads(self._margins, tasks, n_jobs, own=True)
        held_out = probabilities(np.concatenate(margins, axis=1), self.codes, data.prior)
        rows = np.concatenate([fold.test for fold in folds])
        step = best_step(held_out, data.y[rows], self._row_weights(data)[rows], self.settings.cv_score)
        return strengths[: step + 1]

    def _margins(self, fold: Fold, strengths: np.ndarray, progress: Progress) -> np.ndarray:
        """Return the test rows' log-odds, of shape (n_strengths, n_test_samples, n_classes)."""
        train, test = self.data.take(fold.train), self.data.features.take(fold.test).numbers
        # Search again, because chunks that were chosen with the help of the test rows would score too well.
        found = self._enumerate(train, part_of(progress, 0, SEARCHING))
        margins = []
        for code, path in self._paths(found, train, strengths, part_of(progress, SEARCHING, 1)).items():
            weights, intercepts = map(np.array, zip(*path, strict=True))
            used = np.flatnonzero(weights.any(axis=0))
            values = signed_values([found.chunks[code][place] for place in used], test)
            margins.append(weights[:, used] @ values + intercepts[:, None])
        return np.stack(margins, axis=-1)


def _notes(found: Enumeration, any_weight: bool, untested: bool) -> list[str]:
    notes = []
    if found.exact_up_to == 0:
        notes.append(
            "The search stopped short: so many items are equally informative that some are left out. "
            "Remove columns that repeat one another."
        )
    elif found.exact_up_to is not None:
        size = counted(found.exact_up_to, "item")
        notes.append(
            f"The search stopped short, and may have missed chunks of more than {size}. "
            "Choose a more thorough search, or lower 'Max. columns per chunk'. "
            "In a script, raise budget or lower max_len."
        )
    if not any(found.chunks.values()):
        notes.append(
            "No chunk meets the constraints, so the model cannot tell the classes apart. "
            "If you set a minimum support or confidence, lower it."
        )
    elif not any_weight:
        notes.append(
            "No chunk helps on held-out rows, so the model ignores the features and predicts "
            "how common each class is."
        )
    if untested:
        notes.append(
            "All rows have the same subject or time, so none can be held out. "
            "The number of chunks that get a weight is therefore not cross-validated."
        )
    return notes


def _in_order(
    found: Enumeration, weights: dict[int, tuple[np.ndarray, float]]
) -> tuple[list[Chunk], np.ndarray]:
    """The chunks and the intercepts with their signed weights: by label, and then by falling weight."""
    pairs = []
    for code, (sizes, intercept) in weights.items():
        pairs += [
            (chunk, chunk.sign * size + 0.0) for chunk, size in zip(found.chunks[code], sizes, strict=True)
        ]
        if intercept:
            sign = 1 if intercept > 0 else -1
            pairs.append((Chunk((), code, sign, *found.totals[code][::sign]), intercept))
    pairs.sort(key=lambda pair: (pair[0].code, -pair[0].sign, -pair[1]))
    return [chunk for chunk, _ in pairs], np.array([weight for _, weight in pairs], dtype=float)
