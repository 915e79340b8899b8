version: 1
agent: codex
agent_command: ./my-agent --fast
recording: recordings/first
agent_timeout: 1800
model: large
models: {review: small}
base_url: https://models.example.com
conventions: {all: 注释用中文。, develop: Keep functions short.}
stack: {backend: fastapi, frontend: vue, database: postgres}
budgets: {cost_usd: 12.5, tokens: 5000000, runs: 80, waves: 200}
parallel: 2
approve_plan: true
reviewers: [octocat]
runner: self-hosted
mirrors:
  npm: https://mirror.example.com/npm/
  pip: https://mirror.example.com/simple/
  maven: https://mirror.example.com/maven/
language: zh
