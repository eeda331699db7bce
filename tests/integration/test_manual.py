import doctest
import re
from pathlib import Path

import pytest

from orangecontrib import multiview
from orangecontrib.multiview import estimators

ROOT = Path(__file__).parents[2]
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "doc").rglob("*.md")]
}


def name(path):
    return path.name


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```python" in text], ids=name)
def test_the_examples_run_and_print(page, capsys):
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        exec(example, namespace)
        assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]


PUBLIC = {name: getattr(module, name) for module in (multiview, estimators) for name in module.__all__}


@pytest.mark.parametrize("public_name", PUBLIC)
def test_the_examples_in_a_docstring_run(public_name):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    results = [runner.run(test) for test in doctest.DocTestFinder().find(PUBLIC[public_name], public_name)]
    assert not any(result.failed for result in results)
