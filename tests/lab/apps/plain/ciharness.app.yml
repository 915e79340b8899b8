database:
  engine: sqlite
  unseeded: [users, audit_log]
backend:
  cwd: backend
  run: python3 server.py
  ready: /api/health
  env: {STATIC_DIR: ../frontend}
features:
  tasks:
    routes: [/tasks.html]
    shows:
      /tasks.html: [tasks.title, tasks.owner]
    texts: [Team tasks]
  ports:
    routes: [/ports.html]
  home:
    routes: [/]
