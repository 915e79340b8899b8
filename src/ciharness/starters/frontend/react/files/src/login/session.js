import { createContext, useContext } from 'react'

export const LOGIN_REQUIRED = false

export const Session = createContext({ user: null })

/** Gives `{ user, logOut }`. */
export const useSession = () => useContext(Session)
