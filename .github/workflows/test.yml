name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: macos-latest, python: "3.14" }
          - { os: windows-latest, python: "3.14" }
    runs-on: ${{ matrix.os }}
    env:
      LUPI_CACHE: ~/.cache/lupi
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: actions/cache@v6
        with:
          path: ~/.cache/lupi
          key: data-${{ hashFiles('lupi/datasets/catalogue.toml') }}
          restore-keys: data-
      # PyPI's wheel brings gigabytes of CUDA. This one meets the pin, so make keeps it.
      - name: Install PyTorch's CPU wheel
        if: runner.os == 'Linux'
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch==' requirements.txt)"
      - if: runner.os == 'Windows'
        run: choco install make
      - if: runner.os == 'macOS'
        run: brew install libomp
      - name: Lint, types, tests, and the regression run of every chapter
        shell: bash
        run: make test
