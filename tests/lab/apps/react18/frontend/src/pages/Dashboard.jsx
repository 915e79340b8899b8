import { useEffect, useState } from "react";
import { Link } from "react-router-dom";
import { useApi } from "../api";
import { money } from "../format";

function useInterval(callback, milliseconds) {
  useEffect(() => {
    const timer = setInterval(callback, milliseconds);
    return () => clearInterval(timer);
  }, [callback, milliseconds]);
}

function Clock() {
  const [now, setNow] = useState(new Date());
  useInterval(() => setNow(new Date()), 1000);
  return <time>{now.toLocaleTimeString("en-US")}</time>;
}

export default function Dashboard() {
  const [summary, reload] = useApi("/summary");
  const [tab, setTab] = useState("sales");
  const [expanded, setExpanded] = useState(false);
  const [forecast, setForecast] = useState(null);
  const [tips, setTips] = useState(false);
  useInterval(reload, 3000);
  if (!summary) return <p>Loading…</p>;

  function estimate() {
    setTimeout(() => setForecast(summary.revenue * 1.1), 1500);
  }

  return (
    <section>
      <h1>Dashboard</h1>
      <Clock />
      <div role="tablist" className="toolbar">
        <button role="tab" data-testid="tab-sales" aria-selected={tab === "sales"} onClick={() => setTab("sales")}>
          Sales
        </button>
        <button role="tab" data-testid="tab-stock" aria-selected={tab === "stock"} onClick={() => setTab("stock")}>
          Stock
        </button>
      </div>
      <div role="tabpanel">
        {tab === "sales" ? `Revenue so far: ${money(summary.revenue)}` : `${summary.products} products on sale`}
      </div>
      <div data-testid="order-card" className="card clickable" onClick={() => setExpanded(!expanded)}>
        {summary.orders} orders
      </div>
      {expanded && <p>They came from {summary.customers} customers.</p>}
      <div className="toolbar">
        <button data-testid="forecast" onClick={estimate}>Estimate next month</button>
        <button data-testid="full-screen" onClick={() => document.documentElement.requestFullscreen()}>Full screen</button>
        <label>
          <input data-testid="tips" type="checkbox" checked={tips} onChange={(e) => setTips(e.target.checked)} />
          Show tips
        </label>
        <Link data-testid="all-customers" to="/customers">All customers</Link>
      </div>
      {forecast !== null && <p>Expected revenue: {money(forecast)}</p>}
      {tips && <p>The figures refresh by themselves.</p>}
    </section>
  );
}
