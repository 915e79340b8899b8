import { Suspense } from 'react'
import { NavLink, Route, Routes } from 'react-router'
import { useSession } from './login/session.js'
import { routes } from './routes.js'

export default function App() {
  const { user, logOut } = useSession()
  const mayOpen = ({ roles }) => !roles || roles.includes(user?.role)
  const links = routes.filter((route) => route.title && mayOpen(route))

  return (
    <>
      <header>
        <strong>App</strong>
        <nav>
          {links.map(({ path, title }) => (
            <NavLink key={path} to={path} data-testid={`nav${path.replaceAll('/', '-')}`} end>
              {title}
            </NavLink>
          ))}
        </nav>
        {user && (
          <button type="button" data-testid="logout" onClick={logOut}>
            Log out ({user.username})
          </button>
        )}
      </header>
      <main>
        <Suspense>
          <Routes>
            {routes.map((route) => (
              <Route
                key={route.path}
                path={route.path}
                element={mayOpen(route) ? <route.Page /> : <h1>403 Forbidden</h1>}
              />
            ))}
          </Routes>
        </Suspense>
      </main>
    </>
  )
}
