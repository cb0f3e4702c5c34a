# Fails when the served KBs or the committed snapshots no longer match the databases.
name: datus drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

env:
  DATUS_VERSION: latest # Pin the same version in all three workflows.

jobs:
  drift:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: production
    permissions:
      contents: read
    env:
      KB_REMOTE: ${{ vars.KB_REMOTE }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install datus
        run: go install "github.com/datus/datus/cmd/datus@$DATUS_VERSION"
      - name: Fetch the KBs from the host
        env:
          SSH_KEY: ${{ secrets.KB_SSH_KEY }}
          KNOWN_HOSTS: ${{ vars.KB_KNOWN_HOSTS }}
        run: |
          umask 077
          printf '%s\n' "$SSH_KEY" > "$RUNNER_TEMP/key"
          printf '%s\n' "$KNOWN_HOSTS" > "$RUNNER_TEMP/known_hosts"
          export RSYNC_RSH="ssh -i $RUNNER_TEMP/key -o UserKnownHostsFile=$RUNNER_TEMP/known_hosts"
          echo "RSYNC_RSH=$RSYNC_RSH" >> "$GITHUB_ENV"
          rsync --recursive "${KB_REMOTE:?}/" "$RUNNER_TEMP/kb/"
      - name: Compare the KBs
        env:
          DATABASE_URL: ${{ secrets.DATABASE_URL }} # One for each url_env.
        run: datus plan --kb "$RUNNER_TEMP/kb" --detailed-exitcode --markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Compare the snapshots
        if: ${{ !cancelled() && hashFiles('snapshots/*.json') != '' }}
        env:
          DATABASE_URL: ${{ secrets.DATABASE_URL }}
        run: |
          datus snapshot
          git add --intent-to-add snapshots
          git diff --exit-code --stat -- snapshots
