tools:
  - {toolchain: node, program: node, minimum: "20.19", refused: ["21", "22.12"], install: Node.js}
  - {toolchain: node, program: npm, minimum: "10", install: npm}
ignore: [node_modules/, /frontend/dist/, test-results/]
process:
  cwd: frontend
  setup: npm ci --prefer-offline --no-audit --no-fund
  run: node_modules/.bin/vite --host 127.0.0.1 --port $PORT --strictPort
  keep: [node_modules]
tests:
  frontend:
    cwd: frontend
    run: node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile="$JUNIT_DIR/frontend.xml"
  e2e:
    cwd: frontend
    run: node_modules/.bin/playwright test
    specs: e2e
