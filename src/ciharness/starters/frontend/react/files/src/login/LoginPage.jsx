import { useState } from 'react'
import { useLocation, useNavigate } from 'react-router'
import { api } from '../api.js'

export default function LoginPage({ onLogIn }) {
  const [error, setError] = useState('')
  const location = useLocation()
  const navigate = useNavigate()

  async function submit(event) {
    event.preventDefault()
    try {
      const { user } = await api.post('/login', Object.fromEntries(new FormData(event.currentTarget)))
      onLogIn(user)
      navigate(location.state?.from ?? '/', { replace: true })
    } catch (failure) {
      setError(failure.message)
    }
  }

  return (
    <main>
      <h1>Log in</h1>
      <form onSubmit={submit}>
        <label>
          Username
          <input name="username" autoComplete="username" data-testid="login-username" required />
        </label>
        <label>
          Password
          <input name="password" type="password" autoComplete="current-password" data-testid="login-password" required />
        </label>
        <button type="submit" data-testid="login-submit">
          Log in
        </button>
      </form>
      {error && <p role="alert">{error}</p>}
    </main>
  )
}
