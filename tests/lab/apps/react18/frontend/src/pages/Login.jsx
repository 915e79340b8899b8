import { useState } from "react";
import { api } from "../api";

export default function Login({ onSignedIn }) {
  const [error, setError] = useState("");

  function signIn(event) {
    event.preventDefault();
    const credentials = Object.fromEntries(new FormData(event.target));
    api("/login", "POST", credentials).then(onSignedIn, (failure) => setError(failure.message));
  }

  return (
    <form onSubmit={signIn}>
      <label>Username <input name="username" required /></label>
      <label>Password <input name="password" type="password" required /></label>
      <button>Sign in</button>
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
