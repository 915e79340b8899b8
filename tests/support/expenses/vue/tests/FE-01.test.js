import { flushPromises } from '@vue/test-utils'
import { expect, test, vi } from 'vitest'
import { api } from '../src/api.js'
import { mountAt } from './mount.js'

test('lists the rows and refuses an empty form', async () => {
  vi.spyOn(api, 'get').mockResolvedValue([{ id: 1, title: 'Lunch' }])
  vi.spyOn(api, 'post').mockResolvedValue({})
  const page = await mountAt('/expenses')

  await page.get('[data-testid=save]').trigger('click')
  await flushPromises()

  expect(page.text()).toContain('Lunch')
  expect(api.post).not.toHaveBeenCalled()
})
