import { render, screen } from '@testing-library/react'
import { MemoryRouter } from 'react-router'
import { expect, test } from 'vitest'
import App from '../src/App.jsx'

test('an unknown address says so', async () => {
  render(
    <MemoryRouter initialEntries={['/no-such-page']}>
      <App />
    </MemoryRouter>,
  )
  expect(await screen.findByTestId('not-found')).toBeInTheDocument()
})
