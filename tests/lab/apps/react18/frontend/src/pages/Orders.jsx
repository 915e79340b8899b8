import { useEffect, useState } from "react";
import { Link } from "react-router-dom";
import { api, useApi } from "../api";
import { day, money } from "../format";

export default function Orders() {
  const [text, setText] = useState("");
  const [query, setQuery] = useState("");
  const [status, setStatus] = useState("");
  const [direction, setDirection] = useState(0);
  const [page, reload] = useApi(`/orders?q=${encodeURIComponent(query)}`);

  useEffect(() => {
    const timer = setTimeout(() => setQuery(text), 600);
    return () => clearTimeout(timer);
  }, [text]);

  const orders = (page?.items ?? [])
    .filter((order) => !status || order.status === status)
    .sort((a, b) => direction * (a.total - b.total));

  function reset() {
    setText("");
    setStatus("");
  }

  function exportCsv() {
    const lines = orders.map((order) => [order.id, order.status, order.total].join(","));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "text/csv" }));
    link.download = "orders.csv";
    link.click();
  }

  async function remove(order) {
    if (!window.confirm(`Delete "${order.title}"?`)) return;
    await api(`/orders/${order.id}`, "DELETE");
    reload();
  }

  return (
    <section>
      <h1>Orders</h1>
      <div className="toolbar">
        <input data-testid="order-search" placeholder="Search" value={text} onChange={(e) => setText(e.target.value)} />
        <select data-testid="order-status" aria-label="Status" value={status} onChange={(e) => setStatus(e.target.value)}>
          <option value="">Any status</option>
          <option value="open">Open</option>
          <option value="paid">Paid</option>
          <option value="shipped">Shipped</option>
        </select>
        <button data-testid="order-reset" onClick={reset}>Reset</button>
        <button data-testid="order-export" onClick={exportCsv}>Export</button>
      </div>
      <table>
        <thead>
          <tr>
            <th>Title</th>
            <th>Customer</th>
            <th>Status</th>
            <th data-testid="order-sort" className="clickable" onClick={() => setDirection(direction === 1 ? -1 : 1)}>
              Total {["▼", "↕", "▲"][direction + 1]}
            </th>
            <th>Due</th>
            <th />
          </tr>
        </thead>
        <tbody>
          {orders.map((order) => (
            <tr key={order.id}>
              <td><Link data-testid="order-open" to={`/orders/${order.id}`}>{order.title}</Link></td>
              <td>{order.customer}</td>
              <td>{order.status}</td>
              <td>{money(order.total)}</td>
              <td>{day(order.due_on)}</td>
              <td><button data-testid="order-delete" onClick={() => remove(order)}>Delete</button></td>
            </tr>
          ))}
        </tbody>
      </table>
      {page && orders.length === 0 && <p>No orders match.</p>}
    </section>
  );
}
