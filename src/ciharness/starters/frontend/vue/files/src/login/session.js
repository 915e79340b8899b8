import { ref } from 'vue'
import { api } from '../api.js'

export const LOGIN_REQUIRED = false

export const user = ref(null)

export const mayOpen = ({ meta }) => !meta?.roles || meta.roles.includes(user.value?.role)

export async function logIn(credentials) {
  user.value = (await api.post('/login', credentials)).user
}

export async function logOut() {
  await api.post('/logout')
  user.value = null
}

/** Adds /login, and sends there everyone who has not logged in. */
export function guardRoutes(router) {
  if (!LOGIN_REQUIRED) return
  router.addRoute({ path: '/login', meta: { bare: true }, component: () => import('./LoginPage.vue') })
  router.beforeEach(async (to) => {
    if (to.path === '/login') return true
    user.value ??= await api.get('/me').then((me) => me.user, () => null)
    return user.value ? true : { path: '/login', query: { next: to.fullPath } }
  })
}
