// What to do while the app is away: note whose log is behind, and start the app if the user asked for that.
import { spawn } from 'node:child_process'
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { DATA } from './link.js'

const RESTART_MS = 20_000
const inData = (name) => fileURLToPath(new URL(name, DATA))
let startedAt = -Infinity

/** The marker names the session, and holds none of its text. */
export function leaveMarker(session) {
  try {
    const marker = inData(`behind/dsh-${String(session).replace(/[^\w-]/g, '_').slice(-150)}.json`)
    mkdirSync(inData('behind'), { recursive: true })
    writeFileSync(`${marker}.${process.pid}`, JSON.stringify({ harness: 'dsh', session }))
    renameSync(`${marker}.${process.pid}`, marker)
  } catch {}
}

/** If two harnesses do this at once, the second `serve` finds the first one's lock and ends. */
export function autostart() {
  if (performance.now() - startedAt < RESTART_MS) return
  try {
    const [program, ...words] = JSON.parse(readFileSync(inData('autostart-dsh.json'), 'utf8')).command
    const log = openSync(inData('serve.log'), 'a')
    const env = { ...process.env, DSH_HOME: inData('../') }
    startedAt = performance.now()
    spawn(program, words, { detached: true, windowsHide: true, stdio: ['ignore', log, log], env })
      .on('error', () => {})
      .unref()
    closeSync(log)
  } catch {}
}
