"""A workflow that was saved with a release opens, whole, in every later one."""

import json
from ast import literal_eval
from pathlib import Path
from xml.etree import ElementTree

import pytest

from .building import FIRST_WIDGETS, WIDGETS

FOLDERS = sorted(path.parent for path in Path(__file__).parents[1].glob("stored/format-*/workflow.ows"))
each_format = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@each_format
def test_every_setting_is_kept(canvas, folder):
    opened, saved = canvas["stored"][folder.name], ElementTree.parse(folder / "workflow.ows")
    titles = {node.get("id"): node.get("title") for node in saved.iter("node")}
    stored = {titles[part.get("node_id")]: literal_eval(part.text) for part in saved.iter("properties")}
    assert set(FIRST_WIDGETS) <= set(stored) <= set(WIDGETS)
    for title, settings in stored.items():
        kept = literal_eval(opened["settings"][title])
        assert kept["__version__"] >= settings.pop("__version__")  # a migration raises it
        assert {name: kept.get(name) for name in settings} == settings
    assert all("In more than one view: 'basic_age'" in fault for fault in opened["faults"])


@each_format
def test_the_widgets_send_what_they_did(canvas, folder):
    sent = canvas["stored"][folder.name]["nodes"]
    for title, outputs in json.loads((folder / "workflow.json").read_text(encoding="utf-8")).items():
        for output, expected in outputs.items():
            assert _rounded(sent[title][output]) == expected, (title, output)


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return round(value, 4) if isinstance(value, float) else value
