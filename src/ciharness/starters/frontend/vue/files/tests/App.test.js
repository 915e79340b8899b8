import { expect, test } from 'vitest'
import { mountAt } from './mount.js'

test('an unknown address says so', async () => {
  const wrapper = await mountAt('/no-such-page')
  expect(wrapper.find('[data-testid=not-found]').exists()).toBe(true)
})
