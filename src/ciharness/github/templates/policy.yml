# How ciharness builds in this repository. Only the default branch's copy counts.
# Every key has a default. To change one, remove the # before it.

agent: claude                 # or codex
# agent_command: ./my-agent   # any program, in place of `agent`
# agent_timeout: 2700         # seconds for one call
# model: MODEL                # the default is the agent's own
# models:                     # for one role, in place of `model`
#   review: MODEL
# base_url: https://models.example.com
# oidc:                       # to sign in to Bedrock, Vertex or Foundry with no stored key
#   aws_role: ARN

# reviewers: [LOGIN]          # asked for rulings and the merge review; the default is whoever started it
# approve_plan: false         # true waits for a ruling before any feature is built
# parallel: 4                 # features side by side
# language: en                # or zh; the default is the requirement's

# stack:                      # for a new app
#   backend: spring           # or fastapi
#   frontend: react           # or vue
#   database: sqlite          # or postgres, mysql

# budgets:                    # for each build; reaching one is a halt
#   cost_usd: 100
#   tokens: 200000000
#   runs: 300                 # agent calls
#   waves: 600                # turns of the loop

# conventions:                # your team's rules, for all roles or for one
#   all: Write comments in English.

# runner: ubuntu-24.04        # for agents and checks
# setup: [sudo apt-get install --yes libvips]
# services:                   # containers beside the app's database
#   redis:
#     image: redis:7
#     port: 6379
#     variables: {REDIS_URL: "redis://127.0.0.1:$PORT"}
# app_secrets: [PAYMENT_TEST_KEY]
# mirrors:
#   npm: https://mirror.example.com/npm/
#   pip: https://mirror.example.com/simple/
#   maven: https://mirror.example.com/maven/
