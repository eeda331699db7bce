"""Each example workflow, opened from the wheel, shows what its notes claim."""

import re
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from orangecontrib.multiview import tutorials

from .building import ROOT, WIDGETS

LESSONS = sorted(path.stem for path in Path(tutorials.__file__).parent.glob("*.ows"))
NO_GAIN = "no clear gain over the best single view"
#: What a screen of 1280 by 720 leaves of the canvas, beside the toolbox and between the system's bars.
WIDTH, HEIGHT = 960, 630


class Lesson:
    def __init__(self, canvas, name):
        self.notes, self.nodes = canvas["examples"][name]["notes"], canvas["examples"][name]["nodes"]

    def figure(self, phrase):
        """The number that the notes have in the place of {} in `phrase`."""
        match = re.search(re.escape(phrase).replace(r"\{\}", r"(\d[\d.]*\d|\d)(%?)"), self.notes)
        assert match, f"The notes do not say '{phrase}'"
        return float(match[1]) / (100 if match[2] else 1)

    def about(self, phrase):
        return pytest.approx(self.figure(phrase), abs=0.02)


def column(rows, name):
    return {label: row[name] for label, row in rows.items()}


def page(name):
    return (ROOT / "doc" / "lessons" / f"{name}.md").read_text(encoding="utf-8")


def numbers_in(text):
    return re.findall(r"^(\d+)\. ", text, re.MULTILINE)


def overlap(one, other):
    return all(one[start] < other[start + 2] and other[start] < one[start + 2] for start in (0, 1))


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_cleanly(canvas, installed, name):
    example = canvas["examples"][name]
    assert example["folder"] == str(installed / "orangecontrib" / "multiview" / "tutorials")
    assert example["faults"] == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_fits_a_small_screen_and_nothing_covers_a_note(canvas, name):
    boxes = canvas["examples"][name]["boxes"]
    assert [
        title for title, box in boxes.items() if not (min(box) >= 0 and box[2] <= WIDTH and box[3] <= HEIGHT)
    ] == []
    assert [pair for pair in combinations(boxes, 2) if overlap(*map(boxes.get, pair))] == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_leads_to_its_questions_and_each_has_an_answer(canvas, name):
    number = name.partition("-")[0]
    assert f"*Orange3-MultiView*, *lessons*, and lesson {number}." in canvas["examples"][name]["notes"]
    assert "[lessons](doc/lessons/README.md)" in (ROOT / "README.md").read_text(encoding="utf-8")
    assert f"({name}.md)" in page("README")
    questions = page(name).partition("## Questions")[2]
    answers = page("answers").partition(f"## {number}. ")[2].partition("\n## ")[0]
    assert numbers_in(questions) == numbers_in(answers) != []


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_page_has_the_figures_of_its_canvas(canvas, name):
    figures = re.findall(r"about (\d[\d.]*\d%?)", canvas["examples"][name]["notes"], re.IGNORECASE)
    assert [figure for figure in figures if figure not in page(name)] == []


def test_the_lessons_use_every_widget(canvas):
    assert len(canvas["examples"]) == len(LESSONS)
    assert {name for example in canvas["examples"].values() for name in example["widgets"]} >= set(WIDGETS)


def test_a_first_stack_beats_each_view(canvas):
    lesson = Lesson(canvas, "1-first-stack")
    evaluation, matrix = lesson.nodes["Per-View Evaluation"], lesson.nodes["Confusion Matrix"]
    accuracy = evaluation["Evaluation Results"]
    best = max(evaluation["Contributions"], key=accuracy.get)
    assert accuracy["Stack"] == lesson.about("the stack gets about {}")
    assert accuracy[best] == lesson.about("the best view alone, about {}")
    assert accuracy["Stack"] > accuracy[best] + 0.05
    assert max(accuracy, key=accuracy.get) == "Stack"
    assert f"beats the best single view ({best})" in evaluation["verdict"]
    assert matrix["model"] == "Stack"
    assert Counter(map(tuple, matrix["errors"])).most_common(1)[0][0] == ("turning", "walking")


def test_good_views_are_not_always_needed(canvas):
    lesson = Lesson(canvas, "2-which-views-matter")
    evaluation = lesson.nodes["Per-View Evaluation"]
    views = evaluation["Contributions"]
    accuracy, shapley = evaluation["Evaluation Results"], column(views, "Shapley")
    assert set(sorted(shapley, key=shapley.get)[-2:]) == {"profile", "pixel"}
    for view in ("profile", "pixel"):
        assert accuracy[view] == lesson.about("each get about {}")
        assert abs(views[view]["Unique"]) < 0.03 * shapley[view]
    assert min(views, key=accuracy.get) == "morphology"
    subsets = evaluation["subsets"]
    one, _, three, _, _, six = column(subsets, "Loss").values()
    assert "morphology" in list(subsets)[2]
    assert three == pytest.approx(six, abs=0.01)
    assert three < 0.6 * one


def test_random_folds_flatter_the_stack(canvas):
    lesson = Lesson(canvas, "3-subject-leak")
    leaky, honest = (
        lesson.nodes[title]["Evaluation Results"]["Multi-View Stacking"]
        for title in ("Random folds", "Folds by subject")
    )
    assert leaky == lesson.about("3. About {}")
    assert honest == lesson.about("4. About {}")
    assert leaky > honest + 0.08


def test_the_stack_outlives_a_sensor(canvas):
    lesson = Lesson(canvas, "4-a-sensor-fails")
    before, after = (
        lesson.nodes[title]["Evaluation Results"] for title in ("Both sensors", "Gyroscope only")
    )
    assert {name.split("_")[0] for name in lesson.nodes["Keep one sensor"]["Selected View"]} == {"gyro"}
    assert before["Stack"] == lesson.about("both get about {}")
    assert before["Forest"] == lesson.about("both get about {}")
    assert after["Stack"] == lesson.about("The stack keeps about {}")
    assert after["Forest"] == lesson.about("The forest falls to about {}")


def test_one_view_can_be_as_good_as_the_stack(canvas):
    lesson = Lesson(canvas, "5-when-stacking-does-not-help")
    mice, meat = lesson.nodes["Diet of a mouse"], lesson.nodes["Fat in meat"]
    assert NO_GAIN in lesson.notes
    assert f"{NO_GAIN} (lipid)" in mice["verdict"]
    assert f"{NO_GAIN} (band2)" in meat["verdict"]
    assert mice["Evaluation Results"]["lipid"] == 1
    for model in ("band2", "Stack"):
        assert meat["Scores"][model]["R2"] == lesson.about("an R² of about {}")


def test_the_second_level_trusts_the_bags(canvas):
    lesson = Lesson(canvas, "6-inside-the-stack")
    stack = lesson.nodes["Multi-View Stacking"]
    weights = column(stack["Member Weights"], "Weight")
    assert weights["accel / Bag"] + weights["gyro / Bag"] > lesson.figure("The bags earn over {}")
    assert stack["combiners"]["pool"]["LogLoss"] < stack["combiners"]["average"]["LogLoss"] - 0.02
    assert len(stack["Meta-features"]) == lesson.figure("only these {} columns")
    importance = column(lesson.nodes["Out-of-Bag Importance"]["Scores"], "Importance")
    bags, trees = (
        sum(importance[name] for name in importance if kind in name) for kind in ("(Bag)", "(Tree)")
    )
    assert bags > 2 * trees > 0


def test_the_strongest_rule_for_an_exercise_asks_that_it_be_likely(canvas):
    rules = column(Lesson(canvas, "6-inside-the-stack").nodes["Knowledge Chunks"]["Chunks"], "weight")
    strongest = dict(rule.split(" / ")[:2] for rule in sorted(rules, key=rules.get) if rules[rule] > 0)
    assert len(strongest) == 7
    assert [exercise for exercise, rule in strongest.items() if f"P({exercise})⇧" not in rule] == []


def test_raw_recordings_become_a_model_for_a_new_person(canvas):
    lesson = Lesson(canvas, "7-raw-recordings")
    evaluation = lesson.nodes["Per-View Evaluation"]
    (new,) = lesson.nodes["Multi-View Predictions"]["Scores"].values()
    accuracy = evaluation["Evaluation Results"]
    assert accuracy["Stack"] == lesson.about("The stack gets about {}")
    assert max(map(accuracy.get, evaluation["Contributions"])) == lesson.about("sensor alone about {}")
    one, two, _, four = column(evaluation["subsets"], "Loss").values()
    assert two - four < 0.3 * (one - four)
    assert new["CA"] == pytest.approx(lesson.figure("**4.** About {}"), abs=0.05)  # one window of 22
    assert new["Set size"] == pytest.approx(1, abs=0.2)


def test_omics_files_give_biomarkers_and_a_model_that_travels(canvas):
    lesson = Lesson(canvas, "8-biomarkers")
    first, second = lesson.nodes["Cross validation"], lesson.nodes["External test"]
    assert first["Evaluation Results"]["Stack"] == lesson.about("The stack gets about {}")
    assert "The stack is better than chance" in first["verdict"]
    assert f"{NO_GAIN} (metabolites)" in first["verdict"]

    leading = lesson.nodes["Explain Stack"]["leading"]
    assert list(column(leading, "Reliable").values()) == [1] * 10
    assert leading["Roseburia_hominis / species"]["Direction for Control"] > 0.5

    accuracy = second["Evaluation Results"]
    assert accuracy["Stack"] == lesson.about("another country the stack gets about {}")
    assert accuracy["species"] == pytest.approx(accuracy["metabolites"], abs=0.04)
    here, there = (lesson.nodes[title]["Summary"]["species"] for title in ("First cohort", "Second cohort"))
    assert here["Columns"] - there["Columns"] == lesson.figure("lacks {} species")


def test_too_few_deaths_to_show_that_omics_add_to_the_clinic(canvas):
    lesson = Lesson(canvas, "9-survival")
    evaluation = lesson.nodes["Per-View Evaluation"]
    assert "49 of 320 rows have the event." in lesson.nodes["View Splitter"]["information"]
    concordance = column(evaluation["Scores"], "Harrell's C")
    assert concordance["Stack"] == lesson.about("a C of about {}")
    assert concordance["clinical"] == lesson.about("the clinical view about {}")
    assert "show no clear gain over clinical" in evaluation["verdict"]
    assert evaluation["log-rank p"] < 0.05
    weights = column(lesson.nodes["Multi-View Stacking"]["Member Weights"], "Weight")
    assert weights["clinical / Auto"] > 4 * weights["gene / Auto"]
