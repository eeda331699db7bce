"""A widget shows whatever its learner raises, so no sentence below it may name a function or a class."""

import ast
import inspect
import re
from pathlib import Path

from orangecontrib import multiview
from orangecontrib.multiview.widgets.common.messages import ADVICE_FOR_SCRIPTS

PACKAGE = Path(multiview.__file__).parent
#: Its errors are for a script that calls the wrong method for the model's kind of target.
FOR_SCRIPTS_ONLY = {PACKAGE / "learners" / "prediction" / "model.py"}
#: Widgets show neither Python's warnings nor an exception's notes.
UNSHOWN_CALLS = ("warn", "add_note")
#: A widget passes only valid arguments.
BAD_ARGUMENT = re.compile(r"[a-z_]+ must be ")


def code_names():
    """The public functions, classes and methods, except those that are also plain words."""
    names = set(multiview.__all__)
    for kind in filter(inspect.isclass, (getattr(multiview, name) for name in multiview.__all__)):
        for ancestor in kind.__mro__:
            if ancestor.__module__.startswith(multiview.__name__):
                names.update(name for name, value in vars(ancestor).items() if inspect.isfunction(value))
    return {name for name in names if re.search(r"[a-z][_A-Z][a-z]", name)}


def shown_texts(node):
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in UNSHOWN_CALLS:
        return
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from shown_texts(child)


def offending(source, names):
    texts = (text.partition(ADVICE_FOR_SCRIPTS)[0] for text in shown_texts(ast.parse(source)))
    sentences = [text for text in texts if " " in text and not BAD_ARGUMENT.match(text)]
    return [sentence for sentence in sentences if names.intersection(re.findall(r"\w+", sentence))]


def test_no_sentence_that_a_widget_can_show_names_our_code():
    names, layers = code_names(), ("core", "learners", "samples", "widgets")
    files = {file for layer in layers for file in (PACKAGE / layer).rglob("*.py")} - FOR_SCRIPTS_ONLY
    found = {str(file): offending(file.read_text(encoding="utf-8"), names) for file in files}
    assert {file: sentences for file, sentences in found.items() if sentences} == {}


def test_a_name_is_noticed_unless_it_is_in_the_advice_for_scripts():
    names = code_names()
    assert offending('raise ValueError(f"{x} has no views. Call assign_views.")', names)
    assert offending('Msg("Use predict_sets.")', names)
    assert not offending('raise ValueError(f"{x} has no views. In a script, call assign_views.")', names)
