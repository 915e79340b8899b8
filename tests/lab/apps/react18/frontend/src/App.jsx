import { Navigate, NavLink, Route, Routes } from "react-router-dom";
import { api, useApi } from "./api";
import Customers from "./pages/Customers";
import Dashboard from "./pages/Dashboard";
import Login from "./pages/Login";
import Order from "./pages/Order";
import Orders from "./pages/Orders";
import Users from "./pages/Users";

export default function App() {
  const [session, reloadSession] = useApi("/me");
  if (!session) return <p>Loading…</p>;
  if (!session.user) {
    return (
      <Routes>
        <Route path="/login" element={<Login onSignedIn={reloadSession} />} />
        <Route path="/*" element={<Navigate to="/login" replace />} />
      </Routes>
    );
  }
  const isAdmin = session.user.role === "admin";
  return (
    <>
      <nav>
        <NavLink to="/dashboard" data-testid="nav-dashboard">Dashboard</NavLink>
        <NavLink to="/orders" data-testid="nav-orders">Orders</NavLink>
        <NavLink to="/customers" data-testid="nav-customers">Customers</NavLink>
        {isAdmin && <NavLink to="/users" data-testid="nav-users">Users</NavLink>}
        <button data-testid="sign-out" onClick={() => api("/logout", "POST").then(reloadSession)}>Sign out</button>
      </nav>
      <main>
        <Routes>
          <Route path="/" element={<Navigate to="/orders" replace />} />
          <Route path="/login" element={<Navigate to="/orders" replace />} />
          <Route path="/dashboard" element={<Dashboard />} />
          <Route path="/orders" element={<Orders />} />
          <Route path="/orders/:id" element={<Order />} />
          <Route path="/customers" element={<Customers />} />
          <Route path="/users" element={isAdmin ? <Users /> : <p>You do not have permission to see this page.</p>} />
          <Route path="*" element={<h1>Page not found</h1>} />
        </Routes>
      </main>
    </>
  );
}
