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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lupi
          key: data-${{ hashFiles('lupi/datasets/catalogue.toml') }}
          restore-keys: data-
      - if: runner.os == 'Windows'
        run: choco install make
      - if: runner.os == 'macOS'
        run: brew install libomp
      - name: Lint, types, tests, and the regression run of every chapter
        shell: bash
        run: make test
