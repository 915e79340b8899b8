import { expect, test } from '@playwright/test'

test('the app renders and reaches its back end', async ({ page, request }) => {
  await page.goto('/')
  await expect(page.getByRole('main')).toBeVisible()
  await expect(await request.get('/api/health')).toBeOK()
})
