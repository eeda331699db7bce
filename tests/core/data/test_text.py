import numpy as np
import pytest

from orangecontrib.multiview.core.data.text import match_spellings, spelling_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["S-1", "s.1", " S 1", "s_1", "S1", "S - 1", "S--1"],
        ["7", "7.0", " 7.00", "007"],
        ["-15", "\N{MINUS SIGN}15.0"],
        ["TCGA-02-0047", "tcga.02.0047"],
        ["caf\xe9", "CAFE\N{COMBINING ACUTE ACCENT}."],
    ],
)
def test_spellings_of_one_thing_share_a_key(spellings):
    assert len(set(map(spelling_key, spellings))) == 1


def test_different_things_have_different_keys():
    texts = ["1.5", "15", "-15", "-1.5", ".15", "150", "P1_11", "P11_1", "lag_1", "lag_-1", "+", "-"]
    texts += ["कि", "का"]
    assert len(set(map(spelling_key, texts))) == len(texts)


@pytest.mark.parametrize(
    ("given", "wanted", "matches"),
    [
        (["a", "B.1", "c"], ["b-1", "a", "d"], {"a": "a", "B.1": "b-1"}),
        (["cd4-", "cd4+"], ["CD4+", "CD4-"], {"cd4-": "CD4-", "cd4+": "CD4+"}),
        (["CD4."], ["CD4+", "CD4-"], {}),
        (["CD4."], ["CD4+"], {"CD4.": "CD4+"}),
        (["CD4-", "<5", "A"], ["CD4+", ">5", "A+"], {}),
        (["s1", "S.1"], ["S-1"], {}),
        (["s1", "S1"], ["S1", "x"], {"S1": "S1"}),
        (["a", "A", "A"], ["A", "a"], {"a": "a", "A": "A"}),
        ([], ["a"], {}),
    ],
)
def test_only_unambiguous_spellings_match(given, wanted, matches):
    assert match_spellings(given, wanted) == matches


def test_the_quick_way_for_ascii_gives_the_same_key():
    generator = np.random.default_rng(0)
    for size in generator.integers(0, 8, 2000):
        text = "q" + "".join(generator.choice(list("aB019-._ +,"), size))
        assert spelling_key("é" + text) == "é" + spelling_key(text)
