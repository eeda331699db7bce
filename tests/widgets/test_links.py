"""What dragging a link from one widget to another connects, by the canvas's own ranking."""

from functools import cache
from importlib import import_module

import pytest
from orangecanvas.scheme import Scheme
from orangewidget.workflow.discovery import widget_desc_from_module

from orangecontrib.multiview import widgets

MODULES = {
    widgets.__name__: "owensemble owknowledgechunks owmultiviewsamples owmultiviewstacking owoobimportance "
    "owexplainstack owmultiviewpredictions owperviewevaluation owviewsplitter",
    "Orange.widgets.data": "owdatasampler owfile owpreprocess owrank owsave owselectcolumns owtable",
    "Orange.widgets.evaluate": "owcalibrationplot owconfusionmatrix owliftcurve owparameterfitter "
    "owpermutationplot owpredictions owrocanalysis owtestandscore",
    "Orange.widgets.model": "owcalibratedlearner owknn owlinearregression owlogisticregression "
    "owloadmodel owrandomforest owsavemodel owstack owsvm owtree",
    "Orange.widgets.visualize": "owscatterplot",
}
STACKING, CHUNKS, SPLITTER = "Multi-View Stacking", "Knowledge Chunks", "View Splitter"
EVALUATION, IMPORTANCE, SAMPLES = "Per-View Evaluation", "Out-of-Bag Importance", "Multi-View Samples"
EXPLAIN, PREDICTIONS = "Explain Stack", "Multi-View Predictions"

OUR_LEARNERS = [STACKING, CHUNKS, "Ensemble"]
THEIR_LEARNERS = ["kNN", "Linear Regression", "Logistic Regression", "Random Forest", "SVM", "Tree"]
#: Widgets and their inputs for a learner.
OUR_LEARNER_INPUTS = {STACKING: "Learners", "Ensemble": "Learner", EVALUATION: "Learner"}
THEIR_LEARNER_INPUTS = {
    "Test and Score": "Learner",
    "Calibrated Learner": "Base Learner",
    "Parameter Fitter": "Learner",
    "Permutation Plot": "Learner",
}
#: Widgets and their main tables.
OUR_TABLES = {SAMPLES: "Data", SPLITTER: "Data", IMPORTANCE: "Selected Data", EVALUATION: "Selected Data"}
OUR_TABLES |= {EXPLAIN: "Selected Data", PREDICTIONS: "Predictions"}
THEIR_TABLES = {
    "File": "Data",
    "Data Table": "Selected Data",
    "Data Sampler": "Data Sample",
    "Select Columns": "Data",
    "Rank": "Reduced Data",
}
OUR_DATA_SINKS = [*OUR_LEARNERS, SPLITTER, EVALUATION, IMPORTANCE, EXPLAIN, PREDICTIONS]
THEIR_DATA_SINKS = ["Data Table", "Save Data", "Scatter Plot", "Test and Score", "Predictions", "Rank"]
THEIR_DATA_SINKS += ["Preprocess", *THEIR_LEARNERS]


def pairs(sources, sinks):
    """Every source with every sink. Each maps a widget to its output or input."""
    return [(*source, *sink) for source in sources.items() for sink in sinks.items()]


LEARNERS_AND_MODELS = [
    *pairs(dict.fromkeys(OUR_LEARNERS, "Learner"), OUR_LEARNER_INPUTS | THEIR_LEARNER_INPUTS),
    *pairs(dict.fromkeys(THEIR_LEARNERS, "Learner"), OUR_LEARNER_INPUTS),
    *pairs(dict.fromkeys(OUR_LEARNERS, "Model"), {"Predictions": "Predictors"}),
    *pairs({STACKING: "Model", "Load Model": "Model"}, {EXPLAIN: "Model", PREDICTIONS: "Model"}),
]
FIRST_LINKS = [
    *LEARNERS_AND_MODELS,
    *pairs(dict.fromkeys(OUR_LEARNERS, "Model"), {"Save Model": "Model"}),
    *pairs(OUR_TABLES | THEIR_TABLES, dict.fromkeys(OUR_DATA_SINKS, "Data")),
    *pairs(
        {"Preprocess": "Preprocessed Data"}, {sink: "Data" for sink in OUR_DATA_SINKS if sink != STACKING}
    ),
    *pairs(OUR_TABLES, dict.fromkeys(THEIR_DATA_SINKS, "Data")),
    *pairs(
        dict.fromkeys([EVALUATION, PREDICTIONS], "Evaluation Results"),
        dict.fromkeys(
            ["Confusion Matrix", "ROC Analysis", "Performance Curve", "Calibration Plot"],
            "Evaluation Results",
        ),
    ),
]
LINKS_AFTER_DATA = [
    *LEARNERS_AND_MODELS,
    *pairs({"File": "Data", SAMPLES: "Data"}, {SPLITTER: "More Views", EVALUATION: "Test Data"}),
    *pairs({SAMPLES: "Data", SPLITTER: "Data"}, {"Test and Score": "Test Data"}),
    (SPLITTER, "Data", EVALUATION, "Test Data"),
    ("Preprocess", "Preprocessor", STACKING, "Preprocessor"),
    (IMPORTANCE, "Scorer", "Rank", "Scorer"),
]


@cache
def descriptions():
    modules = [import_module(f"{package}.{name}") for package in MODULES for name in MODULES[package].split()]
    return {each.name: each for each in map(widget_desc_from_module, modules)}


def drag(source, sink, *, after_data=False):
    """The output and input that the canvas ranks first, and whether a tie makes it ask."""
    scheme = Scheme()
    file, source, sink = (scheme.new_node(descriptions()[name]) for name in ("File", source, sink))
    if after_data:
        scheme.new_link(file, file.output_channel("Data"), sink, sink.input_channel("Data"))
    (output, input_, weight), *others = scheme.propose_links(source, sink)
    return output.name, input_.name, any(other == weight for _, _, other in others)


@pytest.mark.parametrize(("source", "output", "sink", "input_"), FIRST_LINKS)
def test_a_first_link(qapp, source, output, sink, input_):
    assert drag(source, sink) == (output, input_, False)


@pytest.mark.parametrize(("source", "output", "sink", "input_"), LINKS_AFTER_DATA)
def test_a_link_to_a_widget_that_has_data(qapp, source, output, sink, input_):
    assert drag(source, sink, after_data=True) == (output, input_, False)


@pytest.mark.parametrize("sink", ["Data Table", "Save Data", "Scatter Plot"])
@pytest.mark.parametrize(("source", "output"), [(STACKING, "Meta-features"), (CHUNKS, "Covered Data")])
def test_the_canvas_asks_which_table_of_a_learner_is_meant(qapp, source, output, sink):
    assert drag(source, sink) == (output, "Data", True)


@pytest.mark.parametrize("source", OUR_LEARNERS)
def test_oranges_stacking_asks_about_our_learners_as_about_its_own(qapp, source):
    assert drag(source, "Stacking") == drag("Tree", "Stacking") == ("Learner", "Learners", True)


def test_the_canvas_asks_whether_preprocess_sends_data_or_a_preprocessor_as_for_oranges_learners(qapp):
    assert (
        drag("Preprocess", STACKING) == drag("Preprocess", "Tree") == ("Preprocessor", "Preprocessor", True)
    )
