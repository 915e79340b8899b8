import { Command } from "cmdk";
import { useEffect, useState } from "react";
import { DayPicker } from "react-day-picker";
import { toast } from "sonner";
import { api } from "../api";
import { Button } from "../components/ui/button";
import { Popover, PopoverContent, PopoverTrigger } from "../components/ui/popover";
import { Select } from "../components/ui/select";

export const STATUSES = { open: "Open", paid: "Paid", shipped: "Shipped" };

export default function OrderForm({ order, onSaved }) {
  const [form, setForm] = useState({ title: "", total: "", status: "", ...order });
  const [customers, setCustomers] = useState([]);
  const [choosing, setChoosing] = useState(false);
  const change = (values) => setForm({ ...form, ...values });
  const due = form.due_on ? new Date(`${form.due_on}T00:00`) : undefined;
  useEffect(() => void api("customers").then(({ items }) => setCustomers(items)), []);

  async function save(event) {
    event.preventDefault();
    if (!form.status || !form.customer_id) return toast.error("A customer and a status are required");
    await (order.id ? api(`orders/${order.id}`, "PUT", form) : api("orders", "POST", form));
    toast.success("Order saved");
    onSaved();
  }

  return (
    <form className="grid" onSubmit={save}>
      <label htmlFor="title">Title</label>
      <input id="title" required value={form.title} onChange={(event) => change({ title: event.target.value })} />
      <label htmlFor="total">Total</label>
      <input id="total" required type="number" min="0" step="0.01" value={form.total} onChange={(event) => change({ total: event.target.value })} />
      <label htmlFor="status">Status</label>
      <Select id="status" placeholder="Choose" options={STATUSES} value={form.status} onValueChange={(status) => change({ status })} />
      <label>Buyer</label>
      <Popover open={choosing} onOpenChange={setChoosing}>
        <PopoverTrigger asChild>
          <Button role="combobox">{customers.find(({ id }) => id === form.customer_id)?.name ?? "Select a buyer..."}</Button>
        </PopoverTrigger>
        <PopoverContent>
          <Command>
            <Command.Input placeholder="Search buyers" />
            <Command.List>
              {customers.map(({ id, name }) => (
                <Command.Item key={id} onSelect={() => (change({ customer_id: id }), setChoosing(false))}>
                  {name}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </PopoverContent>
      </Popover>
      <label>Due on</label>
      <Popover>
        <PopoverTrigger asChild>
          <Button>{due?.toDateString() ?? "Pick a day"}</Button>
        </PopoverTrigger>
        <PopoverContent>
          <DayPicker mode="single" selected={due} onSelect={(day) => change({ due_on: day?.toLocaleDateString("sv") })} />
        </PopoverContent>
      </Popover>
      <Button type="submit">Save</Button>
    </form>
  );
}
