# Builds the KBs on each merge, and publishes them to the host that serves them.
name: datus apply

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

# One at a time, and never stopped halfway.
concurrency:
  group: datus-apply
  cancel-in-progress: false

env:
  DATUS_VERSION: latest # Pin the same version in all three workflows.

jobs:
  apply:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: production
    permissions:
      contents: read
    env:
      KB_REMOTE: ${{ vars.KB_REMOTE }} # As user@host:/srv/datus, a folder that exists.
    steps:
      # The branch as it is now, so that running an old job again rolls nothing back.
      - uses: actions/checkout@v5
        with:
          ref: main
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
      - name: Apply
        env:
          DATABASE_URL: ${{ secrets.DATABASE_URL }} # One for each url_env.
        run: datus apply --kb "$RUNNER_TEMP/kb" --auto-approve
      # Each file arrives under a temporary name and is renamed. Never add --inplace.
      - name: Publish the KBs
        run: rsync --recursive --checksum --delay-updates --delete-after "$RUNNER_TEMP/kb/sub_agents" "${KB_REMOTE:?}/"
