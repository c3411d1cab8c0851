name: Add the entries that need the internet
on: workflow_dispatch
permissions:
  contents: write
  pull-requests: write
jobs:
  populate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
        with:
          extras: "[baselines]"
      - run: python -m leaderboard populate --online
        timeout-minutes: 330
      - name: Propose whichever entries were finished
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add leaderboard/entries
          if git diff --cached --quiet; then exit 0; fi
          python -m leaderboard check
          git switch --create "entries-$GITHUB_RUN_ID"
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Add the entries that need the internet"
          git push --set-upstream origin HEAD
          gh pr create --fill
