name: Check a submission
on:
  pull_request:
    paths: [leaderboard/entries/**]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: A submission adds entries, and changes nothing else
        if: ${{ !contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.pull_request.author_association) }}
        run: |
          git diff --name-status --no-renames HEAD^ HEAD > "$RUNNER_TEMP/changes"
          if grep -vP '^A\tleaderboard/entries/[^/]+\.json$' "$RUNNER_TEMP/changes"; then exit 1; fi
      - uses: ./.github/actions/install
      - run: python -m leaderboard check
