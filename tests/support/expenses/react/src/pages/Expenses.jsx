import { useEffect, useState } from 'react'
import { api } from '../api.js'

export default function Expenses() {
  const [rows, setRows] = useState([])
  const [error, setError] = useState('')
  const load = () => api.get('/expenses').then(setRows)
  useEffect(() => void load(), [])

  function save(event) {
    event.preventDefault()
    api.post('/expenses', Object.fromEntries(new FormData(event.target))).then(load, ({ message }) => setError(message))
  }

  return (
    <>
      <h1>Expenses</h1>
      <form onSubmit={save}>
        <label>Title <input name="title" data-testid="title" required /></label>
        <label>Amount <input name="amount" type="number" step="0.01" data-testid="amount" required /></label>
        <label>Date <input name="spentOn" type="date" data-testid="spent-on" required /></label>
        <button type="submit" data-testid="save">Save</button>
      </form>
      {error && <p role="alert">{error}</p>}
      <table>
        <tbody>
          {rows.map((row) => (
            <tr key={row.id}><td>{row.title}</td><td>{row.amount}</td><td>{row.spentOn}</td></tr>
          ))}
        </tbody>
      </table>
    </>
  )
}
