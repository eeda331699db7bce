"""The table of every class that a saved model can hold.

A released tag never changes. When a class moves, only its path here does.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from . import migrations
from .migrations import State

PACKAGE = "orangecontrib.multiview"


class Entry(NamedTuple):
    """Where a class is, where it was in format 1, and how its older states become current ones."""

    path: str
    format_1_module: str | None = None
    #: By the format that each one reads, in rising order.
    migrations: Mapping[int, Callable[[State], None]] = {}


TAGS = {
    # Models and learners
    "stacking-model": Entry("learners.stacking.model.MultiViewStackingModel", "learners.model"),
    "stacking-learner": Entry("learners.stacking.learner.MultiViewStackingLearner", "learners.stacking"),
    "ensemble-model": Entry("learners.ensembles.models.EnsembleModel", "learners.ensembles.models"),
    "trees-model": Entry("learners.ensembles.models.TreesModel", "learners.ensembles.models"),
    "bagged-learner": Entry("learners.ensembles.BaggedLearner", "learners.ensembles"),
    "boosted-learner": Entry("learners.ensembles.BoostedLearner", "learners.ensembles"),
    "forest-learner": Entry("learners.ensembles.ForestLearner", "learners.ensembles"),
    "oob-importance": Entry("learners.ensembles.importance.OOBImportance", "learners.importance"),
    "importances": Entry("learners.ensembles.importance.Importances", "learners.importance"),
    "chunk-model": Entry("learners.chunks.learner.ChunkModel", "learners.chunks"),
    "chunk-learner": Entry("learners.chunks.learner.ChunkLearner", "learners.chunks"),
    "classifier": Entry("estimators.stacking.MultiViewStackingClassifier", "estimators.stacking"),
    "regressor": Entry("estimators.stacking.MultiViewStackingRegressor", "estimators.stacking"),
    "paper-classifier": Entry("estimators.paper.MultiViewStacking", "estimators.paper"),
    "blending-transformer": Entry("estimators.blending.BlendingTransformer", "estimators.blending"),
    "chunk-classifier": Entry("estimators.chunks.ChunkClassifier", "estimators.chunks"),
    # Data
    "dataset": Entry("core.data.dataset.Dataset", "core.dataset", {1: migrations.classes_to_target}),
    "classes": Entry("core.targets.classes.Classes"),
    "numbers": Entry("core.targets.numbers.Numbers"),
    "array-features": Entry("core.data.arrays.ArrayFeatures", "core.arrays"),
    "frame-features": Entry("core.data.arrays.FrameFeatures", "core.arrays", {1: migrations.labels_to_list}),
    "completion": Entry("core.data.encoding.Completion", "core.completion"),
    "completing": Entry("core.data.encoding.Completing", "core.completion"),
    "completed": Entry("core.data.encoding._Completed", "core.completion"),
    "table-features": Entry("learners.data.tables.TableFeatures", "learners.tables"),
    "marks": Entry("learners.views.marks.Marks", "learners.marks"),
    "remembered": Entry("learners.views.remembered.Remembered", "learners.remembered"),
    "layout": Entry("estimators.validation.Layout", "estimators.inputs", {1: migrations.labels_to_list}),
    "repeated": Entry("core.splitters.kfold.Repeated", "core.folds.kfold"),
    "holdout": Entry("core.splitters.kfold.Holdout", "core.folds.kfold"),
    "time-series": Entry("core.splitters.time.TimeSeries", "core.folds.time"),
    # Other libraries' learners
    "estimator-trainer": Entry("core.adapters.sklearn.EstimatorTrainer", "core.foreign"),
    "estimator-predictor": Entry("core.adapters.sklearn.EstimatorPredictor", "core.foreign"),
    "tree-sum": Entry("core.adapters.tree_sum.TreeSum"),
    "boosted-trees": Entry("core.auto.format_1.BoostedTrees"),
    "orange-trainer": Entry("learners.adapters.orange.OrangeTrainer", "learners.trainers"),
    "layer-trainer": Entry("learners.adapters.orange.LayerTrainer", "learners.trainers"),
    "orange-predictor": Entry("learners.adapters.orange.OrangePredictor", "learners.trainers"),
    "preprocessing": Entry("learners.adapters.preprocessors.Preprocessing", "learners.preprocessors"),
    "preprocessed": Entry("learners.adapters.preprocessors._Preprocessed", "learners.preprocessors"),
    "without-weights": Entry("learners.adapters.preprocessors._WithoutWeights", "learners.preprocessors"),
    # Stacking
    "constant": Entry("core.base.Constant", "core.trainer"),
    "member": Entry("core.members.Member", "core.members"),
    "stack": Entry("core.stacking.stack.Stack", "core.stack"),
    "fitted-stack": Entry("core.stacking.model.FittedStack", "core.fitted"),
    "fitted-member": Entry("core.stacking.inspection.FittedMember", "core.summary"),
    "held-out": Entry("core.stacking.out_of_fold.HeldOut", "core.held_out", {1: migrations.times_to_ranks}),
    "combinations": Entry("core.stacking.missing_views.Combinations", "core.held_out"),
    "profile": Entry("core.prediction.profile.Profile"),
    "usual-range": Entry("core.prediction.unusual.UsualRange"),
    "pool": Entry("core.stacking.combiners.pool.Pool", "core.combiners.pool"),
    "softmax": Entry("core.stacking.combiners.pool.Softmax", "core.combiners.pool"),
    "fitted-pool": Entry("core.stacking.combiners.pool.PooledProbabilities", "core.combiners.pool"),
    "average": Entry("core.stacking.combiners.linear.Average", "core.combiners.linear"),
    "weighted-sum": Entry("core.stacking.combiners.linear.WeightedSum", "core.combiners.linear"),
    "weights": Entry("core.stacking.combiners.weights.Weights", "core.combiners.weights"),
    "class-weights": Entry("core.stacking.combiners.weights.ClassWeights", "core.combiners.weights"),
    "class-mixture": Entry("core.stacking.combiners.weights.ClassMixture", "core.combiners.weights"),
    "calibrated": Entry("core.stacking.combiners.calibrated.Calibrated", "core.combiners.calibrated"),
    "calibration": Entry("core.stacking.combiners.calibrated.Calibration", "core.combiners.calibrated"),
    "layered": Entry("core.stacking.combiners.calibrated.Layered", "core.combiners.calibrated"),
    "blend": Entry("core.stacking.combiners.calibrated.Blend", "core.combiners.calibrated"),
    "rescaled": Entry("core.stacking.combiners.balance.Rescaled"),
    "sparse": Entry("core.stacking.combiners.sparse.Sparse", "core.combiners.sparse"),
    "selection": Entry("core.stacking.combiners.sparse.Selection", "core.combiners.sparse"),
    "meta-learner": Entry("core.stacking.combiners.learned.MetaLearner", "core.combiners.learned"),
    "meta-model": Entry("core.stacking.combiners.learned.MetaModel", "core.combiners.learned"),
    "meta-features": Entry(
        "core.stacking.combiners.meta_features.MetaFeatures", "core.combiners.meta_features"
    ),
    "opinion": Entry("core.stacking.combiners.meta_features.Opinion", "core.combiners.meta_features"),
    # Auto
    "auto": Entry("core.auto.learner.Auto", "core.auto.learner"),
    "auto-model": Entry("core.auto.learner.AutoModel", "core.auto.learner"),
    "auto-outputs": Entry("core.auto.learner._Outputs", "core.auto.learner"),
    "embedding": Entry("core.auto.format_1.Embedding", "core.auto.embedding"),
    "count-scaling": Entry("core.auto.scaling._Counts", "core.auto.embedding"),
    "standard-scaling": Entry(
        "core.auto.format_1._Standard", "core.auto.embedding", {1: migrations.tame_to_compress}
    ),
    "kernel": Entry("core.auto.kernel.Kernel", "core.auto.kernel"),
    "kernel-scorer": Entry("core.auto.kernel.KernelScorer", "core.auto.kernel"),
    "linear-scorer": Entry("core.auto.linear.LinearScorer", "core.auto.linear"),
    "discriminant-scorer": Entry("core.auto.discriminant.DiscriminantScorer", "core.auto.discriminant"),
    "forest-scorer": Entry(
        "core.auto.trees.ForestScorer", "core.auto.trees", {1: migrations.forest_to_arrays}
    ),
    "boosted-scorer": Entry(
        "core.auto.format_1.BoostedScorer", "core.auto.boosting", {1: migrations.boosting_to_arrays}
    ),
    "noisy-softmax": Entry("core.auto.label_noise.NoisySoftmax"),
    "space": Entry("core.auto.space.Space"),
    "scaling": Entry("core.auto.scaling.Scaling"),
    "on-coordinates": Entry("core.auto.problem.OnColumns"),
    "boosting-scorer": Entry("core.auto.boosted.BoostingScorer"),
    # Survival
    "survival": Entry("core.targets.survival.Survival"),
    "survival-model": Entry("learners.stacking.survival.SurvivalStackingModel"),
    "survival-estimator": Entry("estimators.survival.MultiViewStackingSurvival"),
    "orange-risk-trainer": Entry("learners.adapters.survival.OrangeRiskTrainer"),
    "orange-risk-predictor": Entry("learners.adapters.survival.OrangeRiskPredictor"),
    "scored-survival": Entry("core.targets.survival.ScoredSurvival"),
    "steps": Entry("core.survival.curves.Steps"),
    "survival-auto": Entry("core.survival.auto.SurvivalAuto"),
    "on-residuals": Entry("core.survival.auto.OnResiduals"),
    "summed-risks": Entry("core.survival.auto.SummedRisks"),
    "ridge-cox": Entry("core.survival.ridge.RidgeCox"),
    "hazards": Entry("core.stacking.combiners.cox.Hazards"),
    "standardising": Entry("core.adapters.survival.Standardising"),
    "standardised": Entry("core.adapters.survival.Standardised"),
    # Ensembles
    "ensemble-member": Entry("core.ensembles.base.EnsembleMember", "core.ensembles.base"),
    "curve": Entry("core.ensembles.base.Curve", "core.ensembles.base"),
    "bag": Entry("core.ensembles.bagging.Bag", "core.ensembles.bagging"),
    "fitted-bag": Entry("core.ensembles.bagging.FittedBag", "core.ensembles.bagging"),
    "boost": Entry("core.ensembles.boosting.Boost", "core.ensembles.boosting"),
    "fitted-boost": Entry("core.ensembles.boosting.FittedBoost", "core.ensembles.boosting"),
    "tree": Entry("core.ensembles.trees.Tree", "core.ensembles.trees"),
    "fitted-tree": Entry("core.ensembles.trees.FittedTree", "core.ensembles.trees"),
    "tree-columns": Entry("core.ensembles.trees.TreeColumns", "core.ensembles.trees"),
    "on-random-columns": Entry("core.ensembles.trees.OnRandomColumns", "core.ensembles.trees"),
    "on-columns": Entry("core.ensembles.trees._OnColumns", "core.ensembles.trees"),
    # Chunks
    "fitted-chunks": Entry("core.chunks.fitted.FittedChunks", "core.chunks.fitted"),
    "chunk": Entry("core.chunks.enumeration.Chunk", "core.chunks.enumeration"),
    "totals": Entry("core.chunks.statistics.Totals", "core.chunks.statistics"),
    "schema": Entry("core.chunks.preprocessing.Schema", "core.chunks.preprocessing"),
    "interval": Entry("core.chunks.items.Interval", "core.chunks.items"),
    "category": Entry("core.chunks.items.Category", "core.chunks.items"),
    "ramp": Entry("core.chunks.items.Ramp", "core.chunks.items"),
    "says": Entry("core.chunks.items.Says", "core.chunks.items", {1: migrations.speaker_to_base_learner}),
    "all-chunks": Entry("learners.chunks.columns.AllChunks", "learners.chunk_columns"),
    "one-chunk": Entry("learners.chunks.columns.OneChunk", "learners.chunk_columns"),
}
