name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: book
  cancel-in-progress: true

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lupi
          key: data-${{ hashFiles('lupi/datasets/catalogue.toml') }}
          restore-keys: data-
      - run: make book
      # Colab opens the notebooks from this branch, which a Pages artifact would not allow.
      - name: Replace the gh-pages branch
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          pipx run ghp-import==2.1.0 --no-history --push --force _build/html
