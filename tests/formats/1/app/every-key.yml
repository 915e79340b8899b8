version: 1
database:
  engine: postgres
  url: postgresql://postgres@127.0.0.1:5432/shop_test
  migrations: backend/migrations
  seed: [sql/accounts.sql]
  unseeded: [audit_log]
  values: {orders.status: [open, paid], orders.rank: [1, 2]}
  relations: {orders.buyer: customers.id}
backend:
  cwd: backend
  setup: pip install -r requirements.txt
  run: python3 server.py
  ready: /api/health
  timeout: 60
  env: {PROFILE: test}
  keep: [.venv]
frontend: {cwd: frontend, run: npm run dev -- --port $PORT}
env: {TZ: Asia/Shanghai}
tests:
  backend: {cwd: backend, run: mvn -q test, reports: target/surefire-reports/TEST-*.xml, timeout: 600}
  frontend: {cwd: frontend, run: npm test}
  e2e: {cwd: frontend, run: npx playwright test, specs: specs}
accounts:
  admin: {username: admin, password: admin123}
  clerk: {username: clerk, password: clerk123}
login:
  api: {path: /api/login, body: {email: "{username}", password: "{password}"}, token: data.token, storage_key: jwt}
features:
  FE-01:
    routes: [/orders, "/orders/:id", /orders/audit]
    shows: {/orders: [orders.note]}
    texts: [订单列表]
    controls: [{testid: order-save, writes: orders}, {testid: order-delete, deletes: orders}]
    account: clerk
    accounts: {/orders/audit: admin}
    denies: {/orders/audit: [clerk]}
    sources: [frontend/src/orders]
waivers:
  - {id: dead-control-1f3a9c20, reason: Printing needs the label printer., by: octocat}
