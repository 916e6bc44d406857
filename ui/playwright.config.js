import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { delimiter, join } from 'node:path'
import { defineConfig } from '@playwright/test'

// The headless shell does the same work in half the time.
const onPath = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync)
const executablePath = process.env.CHROMIUM || onPath
if (!executablePath) throw new Error('Chromium was not found. Install it, or set CHROMIUM to its path.')

export default defineConfig({
  testDir: 'tests',
  fullyParallel: true,
  // A test spends part of its time waiting: for a frame, a lease, or the next look at the page.
  workers: Math.min(availableParallelism() + 2, 8),
  forbidOnly: true,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 10_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    launchOptions: {
      executablePath,
      // No page lives long enough to gain from V8's optimizing compilers.
      args: ['--disable-gpu', '--disable-quic', '--js-flags=--no-maglev --no-turbofan'],
    },
  },
})
