name: CI
on:
  push:
    branches: [main]
  pull_request:
    paths-ignore: [leaderboard/entries/**]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    env:
      MULTIORDER_DATA: ${{ github.workspace }}/runs/data
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version-file: .node-version
      - run: make install
      - run: .venv/bin/python -m benchmark.fetch
      - run: .ci/run
