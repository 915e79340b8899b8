import { createRoot } from "react-dom/client";
import { Toaster } from "sonner";
import Orders from "./pages/Orders";
import Packing from "./pages/Packing";
import "./style.css";

createRoot(document.getElementById("app")).render(
  <main>
    {location.pathname === "/packing" ? <Packing /> : <Orders />}
    <Toaster />
  </main>,
);
