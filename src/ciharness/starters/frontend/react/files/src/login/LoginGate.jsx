import { useEffect, useState } from 'react'
import { Navigate, useLocation } from 'react-router'
import { api } from '../api.js'
import LoginPage from './LoginPage.jsx'
import { LOGIN_REQUIRED, Session } from './session.js'

/** Shows its children to someone who has logged in, and sends everyone else to /login. */
export default function LoginGate({ children }) {
  const [user, setUser] = useState() // undefined until the back end has answered
  const location = useLocation()

  useEffect(() => {
    if (LOGIN_REQUIRED) api.get('/me').then((me) => setUser(me.user), () => setUser(null))
  }, [])

  if (!LOGIN_REQUIRED) return children
  if (user === undefined) return null
  if (location.pathname === '/login') return <LoginPage onLogIn={setUser} />
  if (!user) return <Navigate to="/login" state={{ from: location }} replace />

  const logOut = () => api.post('/logout').then(() => setUser(null))
  return <Session.Provider value={{ user, logOut }}>{children}</Session.Provider>
}
