import { useState } from "react";

const ENTRIES = [
  { id: 1, name: "Office rent", memo: "March", type: "expense", amount: 900, done: false },
  { id: 2, name: "Consulting", memo: "Acme", type: "income", amount: 1500.5, done: true },
  { id: 3, name: "Printer paper", memo: "Boxes", type: "expense", amount: 42.25, done: false },
  { id: 4, name: "Workshop", memo: "Berlin", type: "income", amount: 700, done: false },
];

export default function Ledger() {
  const [entries, setEntries] = useState(ENTRIES);
  const [type, setType] = useState("all");
  const [query, setQuery] = useState("");
  const [viewed, setViewed] = useState(null);
  const listed = entries
    .filter((entry) => type === "all" || entry.type === type)
    .filter((entry) => entry.name.toLowerCase().includes(query.toLowerCase()) || entry.memo.includes(query));
  const tick = (id) => setEntries(entries.map((entry) => (entry.id === id ? { ...entry, done: !entry.done } : entry)));

  function save(event) {
    event.preventDefault();
    const { name, memo, amount } = Object.fromEntries(new FormData(event.target));
    setEntries([...entries, { id: entries.length + 1, name, memo, type: "income", amount: Number(amount), done: false }]);
    event.target.reset();
  }

  return (
    <section>
      <h1>Entries</h1>
      <p>Completed: {entries.filter((entry) => entry.done).length}</p>
      <form onSubmit={save}>
        <input name="name" aria-label="Name" />
        <input name="memo" aria-label="Memo" />
        <input name="amount" aria-label="Amount" type="number" step="0.01" />
        <button>Save</button>
      </form>
      <div>
        <input type="search" placeholder="Search" value={query} onChange={(event) => setQuery(event.target.value)} />
        <select aria-label="Type" value={type} onChange={(event) => setType(event.target.value)}>
          <option value="all">All types</option>
          <option value="income">Income</option>
          <option value="expense">Expense</option>
        </select>
      </div>
      <table>
        <tbody>
          {listed.map((entry) => (
            <tr key={entry.id}>
              <td>{entry.name}</td>
              <td>{entry.amount}</td>
              <td><input type="checkbox" aria-label="Done" checked={entry.done} onChange={() => tick(entry.id)} /></td>
              <td><button onClick={() => setViewed(entry)}>View</button></td>
            </tr>
          ))}
        </tbody>
      </table>
      {viewed && (
        <div role="dialog">
          <h2>{viewed.name}</h2>
          <button onClick={() => setViewed(null)}>Close</button>
        </div>
      )}
    </section>
  );
}
