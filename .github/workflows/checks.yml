# NOT YET RUN: this workflow passes actionlint, but has never run on GitHub. `.ci/run` has the checks that have.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Keep the test data's line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Speak on the base install
        run: |
          pip install .
          for format in wav flac mp3 opus; do
            parrotlet say "Zorblax read it. 你好。" -o "$RUNNER_TEMP/base.$format"
          done
      - name: Install ffmpeg, and PyTorch without CUDA
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends ffmpeg
          pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
      - run: pip install torch==2.13.0 --editable ".[test]"
      - run: pytest --numprocesses auto --maxprocesses 4 --dist loadfile
        env:
          OMP_NUM_THREADS: "1"

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
      - run: pip install --editable ".[test,lint,docs]"
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy
      - run: lint-imports
      - run: zensical build --strict
