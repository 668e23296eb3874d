name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book
  cancel-in-progress: false # a deployment should finish

jobs:
  build:
    permissions:
      contents: write # to push gh-pages
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v6
        with:
          path: ~/.cache/lupi
          key: data-${{ hashFiles('lupi/datasets/catalogue.toml') }}
          restore-keys: data-
      # PyPI's wheel brings gigabytes of CUDA. This one meets the pin, so make keeps it.
      - name: Install PyTorch's CPU wheel
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch==' requirements.txt)"
      - run: make book
      # The artifact is served as it is, without Jekyll, so _sources and _static stay.
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      # Colab opens the notebooks from this branch. A push with the default token builds no Pages.
      - name: Replace the gh-pages branch
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          pipx run ghp-import==2.1.0 --no-history --push --force _build/html

  deploy:
    needs: build
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
