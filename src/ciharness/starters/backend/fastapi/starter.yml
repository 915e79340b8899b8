tools:
  - {toolchain: python, program: python3, minimum: "3.11", install: Python}
ignore: [.venv/, __pycache__/, .pytest_cache/]
migrations: backend/migrations/versions
process:
  cwd: backend
  setup: python3 -m venv .venv && .venv/bin/python -m pip install --quiet --no-compile -r requirements.txt
  run: .venv/bin/python -m uvicorn app.main:app --host 127.0.0.1 --port $PORT
  ready: /api/health
  keep: [.venv]
tests:
  backend:
    cwd: backend
    run: .venv/bin/python -m pytest --quiet --junitxml "$JUNIT_DIR/backend.xml"
