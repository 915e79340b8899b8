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
    sources: [frontend/src/pages/OrderList.vue]
    shows:
      /orders: [orders.title, orders.total, orders.due_on]
    texts: [订单列表]
    controls:
      - {testid: order-delete, deletes: orders}
  booking:
    routes: [/booking]
    sources: [frontend/src/pages/Booking.vue, frontend/src/components/OrderDialog.vue]
    controls:
      - {testid: order-save, writes: orders}
  customers:
    routes: [/customers, "/customers/:id"]
    sources: [frontend/src/pages/CustomerList.vue, frontend/src/pages/CustomerDetail.vue]
    shows:
      /customers: [customers.name, customers.city]
      /customers/:id: [customers.name, customers.email]
  ports:
    routes: [/ports]
    sources: [frontend/src/pages/PortList.vue, frontend/src/App.vue]
