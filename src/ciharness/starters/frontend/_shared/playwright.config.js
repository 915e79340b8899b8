import { defineConfig } from '@playwright/test'

const { BASE_URL, CIHARNESS_BROWSER, JUNIT_DIR } = process.env

export default defineConfig({
  testDir: 'e2e',
  workers: 1, // The specs share one database.
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: JUNIT_DIR ? [['list'], ['junit', { outputFile: `${JUNIT_DIR}/e2e.xml` }]] : 'list',
  use: {
    baseURL: BASE_URL ?? 'http://127.0.0.1:3000',
    launchOptions: { executablePath: CIHARNESS_BROWSER || undefined },
  },
})
