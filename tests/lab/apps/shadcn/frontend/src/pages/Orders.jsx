import { Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { api } from "../api";
import { Button } from "../components/ui/button";
import { Dialog, Question } from "../components/ui/dialog";
import { Select } from "../components/ui/select";
import OrderForm, { STATUSES } from "./OrderForm";

export default function Orders() {
  const [orders, setOrders] = useState([]);
  const [status, setStatus] = useState("all");
  const [edited, setEdited] = useState(null);
  const [doomed, setDoomed] = useState(null);
  const load = () => api("orders").then(({ items }) => setOrders(items));
  useEffect(() => void load(), []);

  async function remove() {
    await api(`orders/${doomed.id}`, "DELETE");
    toast.success("Order deleted");
    await load();
  }

  const listed = orders.filter((order) => status === "all" || order.status === status);
  return (
    <>
      <h1>Orders</h1>
      <div className="flex">
        {Object.entries(STATUSES).map(([value, label]) => (
          <div key={value} className="border">
            <p>{label}</p>
            <p>{orders.filter((order) => order.status === value).length}</p>
          </div>
        ))}
      </div>
      <div className="flex">
        <Select value={status} onValueChange={setStatus} options={{ all: "All statuses", ...STATUSES }} />
        <Button onClick={() => setEdited({})}>New order</Button>
      </div>
      <div className="grid grid-cols-3">
        {listed.map((order) => (
          <div key={order.id} className="rounded-xl border">
            <h3>{order.title}</h3>
            <p>{STATUSES[order.status]}</p>
            <p>${order.total.toFixed(2)}</p>
            <p>{order.due_on}</p>
            <Button onClick={() => toast(`${order.title} is for ${order.customer}`)}>Customer</Button>
            <DropdownMenu.Root>
              <DropdownMenu.Trigger asChild>
                <Button>
                  <Ellipsis />
                </Button>
              </DropdownMenu.Trigger>
              <DropdownMenu.Portal>
                <DropdownMenu.Content className="bg-popover border">
                  <DropdownMenu.Item onSelect={() => setEdited(order)}>Edit</DropdownMenu.Item>
                  <DropdownMenu.Item onSelect={() => setDoomed(order)}>Delete</DropdownMenu.Item>
                </DropdownMenu.Content>
              </DropdownMenu.Portal>
            </DropdownMenu.Root>
          </div>
        ))}
      </div>
      {edited && (
        <Dialog title="Order" onClose={() => setEdited(null)}>
          <OrderForm order={edited} onSaved={() => load().then(() => setEdited(null))} />
        </Dialog>
      )}
      {doomed && <Question text="The order will be gone for good." onClose={() => setDoomed(null)} onAgree={remove} />}
    </>
  );
}
