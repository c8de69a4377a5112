// Requests to the app, and knowing whether it is there.
import { readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import http from 'node:http'
import https from 'node:https'

export const DATA = new URL('../', import.meta.url)

const TICK_MS = 100
const LOOPBACK_MS = 300
const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]']

/** The app answered, and said no. */
export class Refusal extends Error {}

export function warn(message) {
  console.error(`[dsh-web] ${message}`)
}

/** A timeout that does not count the time for which the harness itself is too busy to read an answer. */
export function within(ms) {
  const controller = new AbortController()
  let left = ms
  const timer = setInterval(() => {
    left -= TICK_MS
    if (left > 0) return
    clearInterval(timer)
    setImmediate(() => controller.abort(new DOMException('no answer', 'TimeoutError')))
  }, TICK_MS)
  timer.unref()
  return controller.signal
}

/** In the app's language. */
function words(key) {
  try {
    return JSON.parse(readFileSync(new URL('words.json', import.meta.url), 'utf8'))[key]
  } catch {
    return key === 'lost' ? 'dsh-web is not reachable (WHY).' : 'dsh-web is reachable again.'
  }
}

export class Link {
  /** Set by a failed request, and cleared only when the tools have been fetched again. */
  down = false
  /** It took a request and did not answer, so a turn should not wait for it again. */
  hung = false

  async request(path, body, signal) {
    let status, answer
    try {
      // Read each time: the app may have come back on another port.
      const { url, token } = JSON.parse(await readFile(new URL('connection.json', DATA), 'utf8'))
      ;({ status, answer } = await send(new URL(`${url}/api/v1${path}`), token, body, signal))
    } catch (error) {
      const timedOut = signal.reason?.name === 'TimeoutError'
      if (signal.aborted && !timedOut) throw new Error('The call was stopped.')
      this.hung = timedOut && error.code !== 'ECONNREFUSED'
      throw this.#lost(error.code ?? error.message)
    }
    this.hung = false
    if (status === 200) return answer
    if (status === 401 || answer.error?.code === 'unavailable') throw this.#lost(answer.error?.message)
    throw new Refusal(answer.error?.message ?? `dsh-web answered ${status}.`)
  }

  found() {
    if (this.down) warn(words('back'))
    this.down = false
  }

  #lost(why) {
    const message = words('lost').replace('WHY', () => why)
    if (!this.down) warn(message)
    this.down = true
    return new Error(message)
  }
}

// Not fetch: the harness may route that through the user's proxy, which cannot reach this machine's loopback.
function send(url, token, body, signal) {
  return new Promise((resolve, reject) => {
    const payload = body === undefined ? undefined : JSON.stringify(body)
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
    const options = { method: payload ? 'POST' : 'GET', headers, signal, agent: false }
    const request = (url.protocol === 'https:' ? https : http).request(url, options, async (response) => {
      try {
        const chunks = []
        for await (const chunk of response) chunks.push(chunk)
        resolve({ status: response.statusCode, answer: JSON.parse(Buffer.concat(chunks)) })
      } catch (error) {
        reject(error)
      }
    })
    if (LOOPBACK.includes(url.hostname)) request.on('socket', refuseQuickly)
    request.on('error', reject).end(payload)
  })
}

/** Windows takes two seconds to refuse a closed port of its own, where an open one answers at once. */
function refuseQuickly(socket) {
  within(LOOPBACK_MS).addEventListener('abort', () => {
    if (socket.connecting) socket.destroy(Object.assign(new Error('refused'), { code: 'ECONNREFUSED' }))
  })
}
