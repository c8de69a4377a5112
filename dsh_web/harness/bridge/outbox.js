// Session events on their way to the app, in order. They wait in memory, never on disk.
import { leaveMarker } from './absence.js'
import { Refusal } from './link.js'

const FORWARDED = new Set(['user/message', 'assistant/message', 'tool/call', 'tool/result', 'turn/end'])
const MOST_WAITING = 2000
const BATCH = 20
const SEND_MS = 5000
const EXIT_MS = 200
const HEAD = 50_000
const TAIL = 300

export class Outbox {
  #waiting = []
  #sending = null

  constructor(link) {
    this.link = link
  }

  /** A message without its images and tool calls, and of a tool's output only the end. */
  static slim(message, tail = false) {
    const content = (message.content ?? []).flatMap((block) => {
      if (block.type === 'tool-result') return Outbox.slim(block, true)
      if (typeof block.text !== 'string') return []
      return { type: block.type, text: tail ? block.text.slice(-TAIL) : block.text.slice(0, HEAD) }
    })
    return { ...message, content, source: { kind: message.source?.kind } }
  }

  add(header, { type, time, data, surfaceOp }) {
    if (!FORWARDED.has(type)) return
    if (type === 'user/message') data = Outbox.slim(data)
    else if (type === 'tool/call') data = { callId: data.callId, name: data.name }
    else if (data.message) data = { message: Outbox.slim(data.message, type === 'tool/result'), error: data.error }
    if (this.#waiting.length < MOST_WAITING) this.#waiting.push({ header, event: { type, time, data, surfaceOp } })
    else leaveMarker(header.id)
    if (this.link.down) leaveMarker(header.id)
    else this.flush()
  }

  /** Never rejects. */
  flush() {
    this.#sending ??= this.#send()
      .catch(() => this.#markBehind())
      .finally(() => (this.#sending = null))
    return this.#sending
  }

  async close() {
    if (!this.link.down) await Promise.race([this.flush(), new Promise((done) => setTimeout(done, EXIT_MS))])
    this.#markBehind()
  }

  #markBehind() {
    new Set(this.#waiting.map((item) => item.header.id)).forEach(leaveMarker)
  }

  async #send() {
    while (this.#waiting.length) {
      const { header } = this.#waiting[0]
      const other = this.#waiting.findIndex((item) => item.header.id !== header.id)
      const events = this.#waiting.slice(0, Math.min(BATCH, other < 0 ? BATCH : other)).map((item) => item.event)
      try {
        await this.link.request('/harness/dsh/events', { header, events }, AbortSignal.timeout(SEND_MS))
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        leaveMarker(header.id)
      }
      this.#waiting.splice(0, events.length)
    }
  }
}
