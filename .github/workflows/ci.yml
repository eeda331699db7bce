name: CI

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:  # a tag is tested as part of its release

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Lint, and test on the newest libraries and on those of Orange's installers
        run: bash .ci/run
        shell: bash
