name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 45
    env:
      OVERROUND_DATA: /tmp/data
    steps:
      - uses: actions/checkout@v4
      # The real data may not be passed on, so it comes from a private address. A fork has none.
      - name: Fetch the data
        id: data
        shell: bash
        env:
          DATA_URL: ${{ secrets.OVERROUND_DATA_URL }}
        run: |
          if [ -n "$DATA_URL" ]; then
            mkdir "$OVERROUND_DATA"
            curl --fail --silent --show-error --location "$DATA_URL" | tar -xz -C "$OVERROUND_DATA"
          else
            echo "option=--no-data" >> "$GITHUB_OUTPUT"
            echo "::warning::With no OVERROUND_DATA_URL, the benchmarks and the tests on real data are skipped."
          fi
      - run: .ci/run ${{ steps.data.outputs.option }}
      - name: Show the benchmark table
        if: ${{ !cancelled() && hashFiles('build/benchmarks.txt') != '' }}
        run: |
          { echo '```text'; cat build/benchmarks.txt; echo '```'; } >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmarks-and-manual
          path: |
            build/benchmarks.txt
            build/site

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install . pytest hypothesis
      - run: backtest run demo
      - run: python -m pytest tests/test_examples.py
