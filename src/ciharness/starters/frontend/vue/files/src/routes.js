/** A route with `meta.title` is in the navigation. One with `meta.roles` is open to those roles only. */
export const routes = [
  { path: '/', meta: { title: 'Home' }, component: () => import('./pages/Home.vue') },
  { path: '/:unknown(.*)*', component: () => import('./pages/NotFound.vue') },
]
