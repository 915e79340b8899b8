import { render, screen } from '@testing-library/react'
import userEvent from '@testing-library/user-event'
import { expect, test, vi } from 'vitest'
import { api } from '../src/api.js'
import Expenses from '../src/pages/Expenses.jsx'

test('saves a full form and no other', async () => {
  vi.spyOn(api, 'get').mockResolvedValue([])
  vi.spyOn(api, 'post').mockResolvedValue({})
  render(<Expenses />)

  await userEvent.click(screen.getByTestId('save'))
  await userEvent.type(screen.getByTestId('title'), 'Lunch')
  await userEvent.type(screen.getByTestId('amount'), '12.35')
  await userEvent.type(screen.getByTestId('spent-on'), '2026-12-03')
  await userEvent.click(screen.getByTestId('save'))

  expect(api.post.mock.calls).toEqual([['/expenses', { title: 'Lunch', amount: '12.35', spentOn: '2026-12-03' }]])
})
