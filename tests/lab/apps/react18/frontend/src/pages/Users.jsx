import { useApi } from "../api";

export default function Users() {
  const [page] = useApi("/users");
  return (
    <section>
      <h1>Users</h1>
      <ul>
        {page?.items.map((user) => <li key={user.id}>{user.username} ({user.role})</li>)}
      </ul>
    </section>
  );
}
