database:
  engine: sqlite
  unseeded: [users, audit_log, ports]
backend:
  cwd: backend
  run: python3 server.py
  ready: /api/health
frontend:
  cwd: frontend
  run: npm run dev -- --host 127.0.0.1 --port $PORT --strictPort
features:
  orders:
    routes: [/orders]
    sources: [frontend/src/pages/Orders.jsx, frontend/src/pages/OrderForm.jsx]
    shows:
      /orders: [orders.title, orders.total, orders.due_on]
  packing:
    routes: [/packing]
    sources: [frontend/src/pages/Packing.jsx]
