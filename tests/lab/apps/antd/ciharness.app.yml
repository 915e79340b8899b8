database:
  engine: sqlite
  unseeded: [users, audit_log, ports]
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
login:
  api:
    path: /api/login
    body: {username: "{username}", password: "{password}", grant: token}
    token: data.token
    storage_key: access_token
features:
  products:
    routes: [/products]
    sources: [frontend/src/pages/Products.jsx]
    shows:
      /products: [products.name, products.price, products.released_on, products.description]
    texts: [商品列表]
  intake:
    routes: [/intake]
    sources: [frontend/src/pages/Intake.jsx]
  ports:
    routes: [/ports]
    sources: [frontend/src/pages/Ports.jsx]
  help:
    routes: [/help]
    sources: [frontend/src/pages/Help.jsx, frontend/src/App.jsx]
