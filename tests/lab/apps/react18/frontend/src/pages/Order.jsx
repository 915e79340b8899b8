import { useRef, useState } from "react";
import { Link, useParams } from "react-router-dom";
import { api, useApi } from "../api";
import { money } from "../format";

export default function Order() {
  const { id } = useParams();
  const [order, reload] = useApi(`/orders/${id}`);
  const [note, setNote] = useState("");
  const dialog = useRef(null);
  if (!order) return <p>Loading…</p>;

  function edit() {
    setNote(order.note ?? "");
    dialog.current.showModal();
  }

  async function save(event) {
    event.preventDefault();
    await api(`/orders/${id}`, "PUT", { note });
    dialog.current.close();
    reload();
  }

  return (
    <section>
      <h1>{order.title}</h1>
      <dl>
        <dt>Customer</dt>
        <dd>{order.customer}</dd>
        <dt>Total</dt>
        <dd>{money(order.total)}</dd>
        <dt>Note</dt>
        <dd>{order.note}</dd>
      </dl>
      <div className="toolbar">
        <button data-testid="note-edit" onClick={edit}>Edit note</button>
        <button data-testid="copy-link" onClick={() => navigator.clipboard.writeText(location.href)}>Copy link</button>
        <button data-testid="print" onClick={() => window.print()}>Print</button>
        <Link data-testid="back" to="/orders">Back to orders</Link>
      </div>
      <dialog ref={dialog}>
        <form onSubmit={save}>
          <label>Note <textarea data-testid="note-text" value={note} onChange={(e) => setNote(e.target.value)} /></label>
          <button data-testid="note-save">Save</button>
          <button data-testid="note-cancel" type="button" onClick={() => dialog.current.close()}>Cancel</button>
        </form>
      </dialog>
    </section>
  );
}
