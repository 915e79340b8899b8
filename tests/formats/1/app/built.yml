database:
  engine: mysql
  migrations: backend/src/main/resources/db/migration
  values:
    users.role: [sales, manager]
    orders.status: [draft, pending, approved, rejected]
backend:
  run: bash dev.sh run
  cwd: backend
  setup: bash dev.sh setup
  ready: /api/health
  keep:
  - target
frontend:
  run: node_modules/.bin/vite --host 127.0.0.1 --port $PORT --strictPort
  cwd: frontend
  setup: npm ci --prefer-offline --no-audit --no-fund
  keep:
  - node_modules
tests:
  backend:
    run: bash dev.sh test
    cwd: backend
  frontend:
    run: node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile="$JUNIT_DIR/frontend.xml"
    cwd: frontend
  e2e:
    run: node_modules/.bin/playwright test
    cwd: frontend
    specs: e2e
accounts:
  sales: {username: sales, password: sales123}
  manager: {username: manager, password: manager123}
login:
  form: {route: /login}
features:
  FE-01:
    routes:
    - /customers
    shows:
      /customers:
      - customers.name
      - customers.contact
      - customers.phone
      - customers.address
    texts:
    - 客户
    - 新增客户
    controls:
    - testid: customer-save
      writes: customers
    accounts:
      /customers: sales
    sources:
    - frontend/src/pages/Customers.vue
    - frontend/src/pages/customers
  FE-02:
    routes:
    - /orders
    - /orders/:id
    shows:
      /orders:
      - orders.order_no
      - orders.created_at
      /orders/:id:
      - orders.order_no
      - orders.created_at
    texts:
    - 订单
    controls:
    - testid: order-create-save
      writes: orders
    accounts:
      /orders: sales
      /orders/:id: sales
    sources:
    - frontend/src/pages/Orders.vue
    - frontend/src/pages/OrderDetail.vue
    - frontend/src/pages/orders
