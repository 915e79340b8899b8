import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'

export default defineConfig({
  plugins: [vue()],
  server: {
    host: '127.0.0.1',
    port: 3000,
    proxy: { '/api/': process.env.BACKEND_URL ?? 'http://127.0.0.1:8080' },
  },
  // A package first met on a lazy route would reload the page under the user.
  optimizeDeps: { entries: ['index.html', 'src/**/*.{js,vue}', '!**/*.test.*'] },
  test: {
    include: ['{src,tests}/**/*.test.js'],
    environment: 'jsdom',
    setupFiles: 'tests/setup.js',
    pool: 'threads',
    restoreMocks: true,
    testTimeout: 30_000,
    deps: { optimizer: { client: { enabled: true, include: ['element-plus'] } } },
    // With this package's CommonJS build, Element Plus forms would pass every value.
    alias: { 'async-validator': 'async-validator/dist-web/index.js' },
  },
})
