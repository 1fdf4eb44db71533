name: airlock triage
description: Label a new issue, link its duplicates and suggest an assignee. It needs no model.

inputs:
  steps:
    description: '"triage" triages one issue. "index" brings the cached index up to date, and posts nothing.'
    default: triage
  token:
    description: The token for this forge. It must read contents, and to triage it must write to issues.
    default: ${{ github.token }}
  anthropic-api-key:
    description: The key for Anthropic's API.
  openai-api-key:
    description: The key for an OpenAI-compatible endpoint.
  openai-base-url:
    description: The address of an OpenAI-compatible endpoint.
  model:
    description: The model. By default it is chosen for the key that is given.
  autonomy:
    description: '"full_auto" labels, assigns and comments, "auto_low_risk" does not comment, and "suggest" only writes to the log.'
    default: full_auto
  issue:
    description: The issue. By default it is the one that started the workflow.

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        # Other workflows can write to the cache, and this build is given the keys.
        cache: false

    - id: build
      name: Build airlock
      shell: bash
      run: |
        # The action's own source, never the workspace.
        cd "${GITHUB_ACTION_PATH:?}/.."
        CGO_ENABLED=0 GOWORK=off GOFLAGS=-buildvcs=false go build -o "${RUNNER_TEMP:?}/airlock-bin/" ./cmd/airlock

    - id: cache
      name: Name the cache
      shell: bash
      env:
        INPUT_STEPS: ${{ inputs.steps }}
      run: |
        # An airlock cannot open the database of a newer one.
        migrations=("${GITHUB_ACTION_PATH:?}"/../internal/store/migrations/*.sql)
        any=airlock-index-${#migrations[@]}-
        # Each month's index starts from nothing, which is how deleted issues leave it.
        this_month=$any$(date -u +%Y-%m)-
        case $INPUT_STEPS in
          triage) earlier=$any ;;
          index) earlier=$this_month ;;
          *) printf 'airlock: the input "steps" is not valid\nhint: use triage or index\n' >&2; exit 2 ;;
        esac
        # What an earlier use in this job has left may hold proposals.
        rm -rf "${RUNNER_TEMP:?}/airlock-triage"
        printf '%s\n' "key=$this_month$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT" "earlier=$earlier" >>"$GITHUB_OUTPUT"

    # Only data is cached. A clone has settings that git would obey.
    - id: restore
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.cache.outputs.key }}
        restore-keys: ${{ steps.cache.outputs.earlier }}
        path: |
          ${{ runner.temp }}/airlock-triage/state/airlock/airlock.db
          ${{ runner.temp }}/airlock-triage/cache/airlock/index

    - id: run
      name: Run airlock
      shell: bash
      # An expression inside the script would be run as code, so inputs arrive only as variables.
      env:
        INPUT_STEPS: ${{ inputs.steps }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        INPUT_OPENAI_BASE_URL: ${{ inputs.openai-base-url }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_AUTONOMY: ${{ inputs.autonomy }}
        INPUT_ISSUE: ${{ inputs.issue }}
      run: |
        # Outside the workspace, no checked-out settings apply.
        cd "${RUNNER_TEMP:?}"
        airlock=$RUNNER_TEMP/airlock-bin/airlock
        export XDG_STATE_HOME=$RUNNER_TEMP/airlock-triage/state XDG_CACHE_HOME=$RUNNER_TEMP/airlock-triage/cache

        # airlock would prefer these to the input, and to the cached database.
        unset GH_TOKEN GITEA_TOKEN GITEA_SERVER_TOKEN FORGEJO_TOKEN DATABASE_URL
        export GITHUB_TOKEN=$INPUT_TOKEN
        if [ -n "$INPUT_ANTHROPIC_API_KEY" ]; then export ANTHROPIC_API_KEY=$INPUT_ANTHROPIC_API_KEY; fi
        if [ -n "$INPUT_OPENAI_API_KEY" ]; then export OPENAI_API_KEY=$INPUT_OPENAI_API_KEY; fi
        if [ -n "$INPUT_OPENAI_BASE_URL" ]; then export OPENAI_BASE_URL=$INPUT_OPENAI_BASE_URL; fi
        if [ -n "$INPUT_MODEL" ]; then export AIRLOCK_MODEL=$INPUT_MODEL; fi
        unset INPUT_TOKEN INPUT_ANTHROPIC_API_KEY INPUT_OPENAI_API_KEY

        # The log quotes strangers, and the runner takes commands from it.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT

        if [ "$INPUT_STEPS" = index ]; then
          # Any search brings the index up to date.
          "$airlock" search --repo="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" index 2>&1 >/dev/null
        else
          # Status 1 says only that something waits for a person.
          "$airlock" triage --apply ${INPUT_AUTONOMY:+"--autonomy=$INPUT_AUTONOMY"} -- ${INPUT_ISSUE:+"$INPUT_ISSUE"} 2>&1 || {
            status=$?
            [ "$status" = 1 ] || exit "$status"
          }
        fi

    # Never after a triage: anyone who can open a pull request can read a cache, and the database then holds proposals.
    # An index that the rate limit has cut short is saved, so that the next job goes on from there.
    - id: save
      if: ${{ inputs.steps == 'index' && !cancelled() && steps.run.outcome != 'skipped' }}
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.cache.outputs.key }}
        path: |
          ${{ runner.temp }}/airlock-triage/state/airlock/airlock.db
          ${{ runner.temp }}/airlock-triage/cache/airlock/index
