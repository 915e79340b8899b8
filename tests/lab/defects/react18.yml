- feature: orders
  file: frontend/src/pages/Orders.jsx
  defects:
    empty-handler:
      expect: {dead-control: [order-export]}
      replace: {'onClick={exportCsv}': 'onClick={() => {}}'}
    download-never-started:
      expect: {dead-control: [order-export]}
      replace: {'link.click();': ''}
    sort-arrow-only:
      expect: {dead-control: [order-sort]}
      replace: {'direction * (a.total - b.total)': 'direction * (a.amount - b.amount)'}
    sort-against-its-arrow:
      expect: {wrong-result: [order-sort]}
      replace: {'direction * (a.total - b.total)': 'direction * (b.total - a.total)'}
    filter-inverted:
      expect: {wrong-result: [order-status]}
      replace: {'order.status === status': 'order.status !== status'}
    export-loses-a-row:
      expect: {wrong-result: [order-export]}
      replace: {'const lines = orders.map(': 'const lines = orders.slice(1).map('}
    stale-after-delete:
      expect: {wrong-result: [order-delete]}
      replace: {"    reload();\n": ''}
    debounced-search-unused:
      expect: {dead-control: [order-search]}
      replace: {'`/orders?q=${encodeURIComponent(query)}`': '"/orders"'}
    filter-keeps-everything:
      expect: {dead-control: [order-status]}
      replace: {'!status || order.status === status': '!status || order.status'}
    reset-not-called:
      expect: {dead-control: [order-reset]}
      replace: {'onClick={reset}': 'onClick={() => reset}'}
    delete-only-hides:
      expect: {not-persisted: [order-delete]}
      replace:
        'const [direction,': "const [hidden, setHidden] = useState([]);\n  const [direction,"
        '(page?.items ?? [])': '(page?.items ?? []).filter((order) => !hidden.includes(order.id))'
        'await api(`/orders/${order.id}`, "DELETE");': 'setHidden([...hidden, order.id]);'
    swapped-columns:
      expect: {sentinel-mismatch: []}
      replace:
        '{order.title}</Link>': '{order.customer}</Link>'
        '<td>{order.customer}</td>': '<td>{order.title}</td>'
    money-read-as-cents:
      expect: {sentinel-mismatch: []}
      replace: {'money(order.total)': 'money(order.total / 100)'}
    row-link-misspelt:
      expect: {broken-link: [order-open]}
      replace: {'to={`/orders/${order.id}`}': 'to={`/order/${order.id}`}'}
    export-throws:
      expect: {js-error: [order-export]}
      replace: {'[order.id, order.status,': '[order.id, order.state.toUpperCase(),'}

- feature: order
  file: frontend/src/pages/Order.jsx
  defects:
    log-only-handler:
      expect: {dead-control: [copy-link]}
      replace: {'navigator.clipboard.writeText(location.href)': 'console.log("copy", location.href)'}
    dead-cancel-in-dialog:
      expect: {dead-control: [note-cancel]}
      replace: {' onClick={() => dialog.current.close()}': ''}
    saved-to-local-storage:
      expect: {not-persisted: [note-save]}
      replace:
        'await api(`/orders/${id}`, "PUT", { note });': 'localStorage.setItem(`note-${id}`, note);'
        '<dd>{order.note}</dd>': '<dd>{localStorage.getItem(`note-${id}`) ?? order.note}</dd>'
    saves-the-old-value:
      expect: {not-persisted: [note-save]}
      replace: {'"PUT", { note }': '"PUT", { note: order.note }'}
    detail-field-misspelt:
      expect: {sentinel-mismatch: []}
      replace: {'<dd>{order.note}</dd>': '<dd>{order.notes}</dd>'}
    only-the-audit-row:
      expect: {not-persisted: [note-save]}
      backend: {'db.execute(table.update().where(table.c.id == row_id).values(fields(table, body)))': 'table.update().where(table.c.id == row_id).values(fields(table, body))'}

- feature: customers
  file: frontend/src/pages/Customers.jsx
  defects:
    submit-never-enabled:
      expect: {dead-control: [customer-save]}
      replace: {'form.email.includes("@")': 'form.mail?.includes("@")'}
    unbound-input:
      expect: {not-persisted: [customer-save], dead-control: [customer-city]}
      replace: {' {...bind("city")}': ''}
    checkbox-dropped-from-request:
      expect: {not-persisted: [customer-save]}
      replace: {'"POST", form)': '"POST", { name: form.name, email: form.email, city: form.city })'}
    no-commit:
      expect: {not-persisted: [customer-save]}
      backend: {"    db.commit()\n    return saved": '    return saved'}
    save-answers-500:
      expect: {request-failed: [customer-save]}
      backend: {'inserted_primary_key.id': 'inserted_primary_key.key'}
    hard-coded-rows:
      expect: {sentinel-mismatch: []}
      replace: {'page?.items.map': '[{ id: 1, name: "Acme Ltd", email: "sales@acme.example", city: "Leeds" }].map'}
    object-in-template:
      expect: {binding-garbage: []}
      replace: {'<h1>Customers</h1>': '<h1>{`Customers (${page ?? 0})`}</h1>'}

- feature: dashboard
  file: frontend/src/pages/Dashboard.jsx
  defects:
    dead-beside-clock:
      expect: {dead-control: [forecast]}
      replace: {'setForecast(summary.revenue * 1.1)': 'setForecast(forecast)'}
    dead-pointer-card:
      expect: {dead-control: [order-card]}
      replace: {' onClick={() => setExpanded(!expanded)}': ''}
    dead-first-tab:
      expect: {dead-control: [tab-sales]}
      replace: {'setTab("sales")}': 'setTab(tab)}'}
    unbound-checkbox:
      expect: {dead-control: [tips]}
      replace: {' checked={tips} onChange={(e) => setTips(e.target.checked)}': ''}
    delayed-exception:
      expect: {js-error: [forecast]}
      replace: {'summary.revenue * 1.1': 'summary.trend.revenue * 1.1'}
    money-is-nan:
      expect: {binding-garbage: []}
      replace: {'${money(summary.revenue)}': '${money(summary.income)}'}

- feature: users
  file: frontend/src/App.jsx
  defects:
    route-open-to-all:
      expect: {access-not-denied: []}
      also: [frontend/src/pages/Users.jsx]
      replace: {'element={isAdmin ? <Users />': 'element={session.user.role ? <Users />'}
      backend: {'resource == "users"': 'resource == "user"'}
    nav-link-to-nowhere:
      expect: {broken-link: [nav-customers]}
      replace: {'<NavLink to="/customers"': '<NavLink to="/clients"'}

- feature: users
  file: frontend/src/pages/Users.jsx
  defects:
    placeholder-left:
      expect: {stub-left: []}
      replace: {'<h1>Users</h1>': '<h1>Users</h1><p data-fe-stub="users">Coming soon</p>'}
