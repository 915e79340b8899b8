import { useState } from "react";
import { api, useApi } from "../api";

const BLANK = { name: "", email: "", city: "", vip: false };

export default function Customers() {
  const [page, reload] = useApi("/customers");
  const [form, setForm] = useState(BLANK);
  const [message, setMessage] = useState("");
  const bind = (field) => ({ value: form[field], onChange: (e) => setForm({ ...form, [field]: e.target.value }) });
  const complete = form.name.trim() !== "" && form.email.includes("@");

  async function save(event) {
    event.preventDefault();
    try {
      await api("/customers", "POST", form);
      setMessage("Customer saved.");
      setForm(BLANK);
      reload();
    } catch (error) {
      setMessage(error.message);
    }
  }

  return (
    <section>
      <h1>Customers</h1>
      <form onSubmit={save}>
        <label>Name <input data-testid="customer-name" required maxLength={80} {...bind("name")} /></label>
        <label>Email <input data-testid="customer-email" type="email" required {...bind("email")} /></label>
        <label>City <input data-testid="customer-city" maxLength={80} {...bind("city")} /></label>
        <label>
          <input
            data-testid="customer-vip"
            type="checkbox"
            checked={form.vip}
            onChange={(e) => setForm({ ...form, vip: e.target.checked })}
          />
          VIP
        </label>
        <button data-testid="customer-save" disabled={!complete}>Add customer</button>
        <button data-testid="customer-clear" type="button" onClick={() => setForm(BLANK)}>Clear</button>
      </form>
      <p role="status">{message}</p>
      <table>
        <thead>
          <tr><th>Name</th><th>Email</th><th>City</th><th>Tier</th></tr>
        </thead>
        <tbody>
          {page?.items.map((customer) => (
            <tr key={customer.id}>
              <td>{customer.name}</td>
              <td>{customer.email}</td>
              <td>{customer.city}</td>
              <td>{customer.vip ? "VIP" : "Standard"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
