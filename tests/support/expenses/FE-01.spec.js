import { expect, test } from '@playwright/test'
import { LOGIN_REQUIRED } from '../src/login/session.js'

test('an expense is saved', async ({ page }) => {
  await page.goto('/expenses')
  if (LOGIN_REQUIRED) {
    await page.getByTestId('login-username').fill('admin')
    await page.getByTestId('login-password').fill('admin123')
    await page.getByTestId('login-submit').click()
  }
  await page.getByLabel('Title').fill('午饭')
  await page.getByLabel('Amount').fill('12.5')
  await page.getByLabel('Date').first().fill('2026-12-03')
  await page.getByRole('heading').click()
  await page.getByTestId('save').click()
  await expect(page.getByRole('row', { name: '午饭 12.5 2026-12-03' })).toBeVisible()
  if (LOGIN_REQUIRED) {
    await page.getByTestId('logout').click()
    await expect(page).toHaveURL('/login')
    await page.goto('/expenses')
    await expect(page.getByTestId('login-submit')).toBeVisible()
  }
})
