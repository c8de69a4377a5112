// Session events on their way to the app, in order. They wait in memory, never on disk.
import { leaveMarker } from './absence.js'
import { Refusal, within } from './link.js'

const FORWARDED = new Set(['user/message', 'assistant/message', 'tool/call', 'tool/result', 'turn/end'])
const MOST_WAITING = 2000
const BATCH = 20
const SEND_MS = 5000
const EXIT_MS = 200
const HEAD = 50_000
const TAIL = 2200
const LONGEST_ARGUMENT = 20_000
const NUDGE_MS = 500

/** A tool call's arguments are a JSON string. Of a long text in them, only the start is sent. */
function slimArguments(json) {
  if (typeof json !== 'string' || json.length <= LONGEST_ARGUMENT) return json
  try {
    const shorten = (_key, value) => (typeof value === 'string' ? value.slice(0, LONGEST_ARGUMENT) : value)
    return JSON.stringify(JSON.parse(json), shorten)
  } catch {
    return json.slice(0, LONGEST_ARGUMENT)
  }
}

export class Outbox {
  #waiting = []
  #sending = null
  /** A sending that has already kept one step waiting, and must not keep another. */
  #slow = null
  /** What the app wants the model to be told, by the id of its session. */
  #nudges = new Map()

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
    else if (type === 'tool/call') data = { callId: data.callId, name: data.name, arguments: slimArguments(data.arguments) }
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

  /** The nudges for this session, once the app has had a moment to answer for its latest results. */
  async takeNudges(session) {
    const sending = this.#sending
    if (sending && sending !== this.#slow && !this.link.down) {
      const late = new Promise((done) => setTimeout(done, NUDGE_MS, true).unref())
      if (await Promise.race([sending, late])) this.#slow = sending
    }
    const nudges = this.#nudges.get(session) ?? []
    this.#nudges.delete(session)
    return nudges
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
        const answer = await this.link.request('/harness/dsh/events', { header, events }, within(SEND_MS))
        for (const { text } of answer.nudges ?? []) {
          this.#nudges.set(header.id, [...(this.#nudges.get(header.id) ?? []), text])
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        leaveMarker(header.id)
      }
      this.#waiting.splice(0, events.length)
    }
  }
}
