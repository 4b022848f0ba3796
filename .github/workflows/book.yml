name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  build:
    runs-on: ubuntu-latest
    # Debian, because tools/system-packages.txt has Debian's names.
    container: python:3.11-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Let git read the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - name: Install the system packages
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update -qq
          xargs apt-get install -y -qq --no-install-recommends <tools/system-packages.txt

      - name: Test the library and every chapter
        run: make test

      - name: Build the book and the course downloads
        run: make site

      - name: Check the site in a browser
        run: |
          grep -q "/v2/g[hl]/" _build/html/book/practice/explore.html  # the Binder link
          .venv/bin/pytest -n 2 -m slow tests/test_site*.py -k "not readmes_example"

      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
