# The recorded build. It needs no key, and calls no model.
agent: replay
stack:
  backend: fastapi
  frontend: react
  database: postgres
