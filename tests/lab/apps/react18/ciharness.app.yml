database:
  engine: sqlite
  unseeded: [users, audit_log]
backend:
  cwd: backend
  run: python3 server.py
  ready: /api/health
  env: {LOGIN_REQUIRED: "1"}
frontend:
  cwd: frontend
  run: npm run dev -- --host 127.0.0.1 --port $PORT --strictPort
accounts:
  admin: {username: admin, password: admin-pass}
  clerk: {username: clerk, password: clerk-pass}
login:
  form: {route: /login}
features:
  orders:
    routes: [/orders]
    sources: [frontend/src/pages/Orders.jsx]
    shows:
      /orders: [orders.title, orders.total, orders.due_on, customers.name]
    texts: [Orders]
    controls:
      - {testid: order-delete, deletes: orders}
  order:
    routes: ["/orders/:id"]
    sources: [frontend/src/pages/Order.jsx]
    shows:
      /orders/:id: [orders.title, orders.total, orders.note]
    controls:
      - {testid: note-save, writes: orders}
  customers:
    routes: [/customers]
    sources: [frontend/src/pages/Customers.jsx]
    shows:
      /customers: [customers.name, customers.email, customers.city]
    controls:
      - {testid: customer-save, writes: customers}
  dashboard:
    routes: [/dashboard]
    sources: [frontend/src/pages/Dashboard.jsx]
  users:
    routes: [/users]
    sources: [frontend/src/pages/Users.jsx, frontend/src/App.jsx]
    denies:
      /users: [clerk]
