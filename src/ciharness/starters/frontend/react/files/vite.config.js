import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

export default defineConfig({
  plugins: [react()],
  server: {
    host: '127.0.0.1',
    port: 3000,
    proxy: { '/api/': process.env.BACKEND_URL ?? 'http://127.0.0.1:8080' },
  },
  // A package first met on a lazy route would reload the page under the user.
  optimizeDeps: { entries: ['index.html', 'src/**/*.{js,jsx}', '!**/*.test.*'] },
  test: {
    include: ['{src,tests}/**/*.test.{js,jsx}'],
    environment: 'jsdom',
    setupFiles: 'tests/setup.js',
    pool: 'threads',
    restoreMocks: true,
    testTimeout: 30_000,
  },
})
