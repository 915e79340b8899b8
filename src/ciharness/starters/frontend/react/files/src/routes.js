import { lazy } from 'react'

/** A route with a `title` is in the navigation. One with `roles` is open to those roles only. */
export const routes = [
  { path: '/', title: 'Home', Page: lazy(() => import('./pages/Home.jsx')) },
  { path: '*', Page: lazy(() => import('./pages/NotFound.jsx')) },
]
