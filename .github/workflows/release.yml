name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:  # a rehearsal, which publishes nothing

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build the source archive, and the wheel from it
        run: |
          python -m pip install build twine
          python -m build
          python -m twine check --strict dist/*
      - name: Check that the wheel is pure Python and has the tag's version
        if: github.ref_type == 'tag'
        run: ls dist/*-"${GITHUB_REF_NAME#v}"-py3-none-any.whl
      - name: Install the wheel, and run it away from the checkout
        working-directory: ${{ runner.temp }}
        run: |
          python -m venv trial
          trial/bin/python -m pip install "$(ls "$GITHUB_WORKSPACE"/dist/*.whl)[qt]"
          trial/bin/python -m pip check
          trial/bin/python -m orangecontrib.multiview
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [test, build]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write  # for trusted publishing, which needs no stored password
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
