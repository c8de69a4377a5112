// The DeepSeek Harness plugin of dsh-web. It only forwards: every rule lives in the app.
// Nothing here may fail or stall the user's turn.
import { randomUUID } from 'node:crypto'
import { autostart } from './absence.js'
import { servePage } from './host.js'
import { Link, within } from './link.js'
import { Outbox } from './outbox.js'
import { Toolbox } from './toolbox.js'

export const name = 'dsh-web'
export const inject = ['tools']

const NOTE_MS = 1000
const RETRY_MS = 1000
const REFRESH_MS = 30_000

export async function apply(ctx) {
  const link = new Link()
  const toolbox = new Toolbox(ctx, link)
  const outbox = new Outbox(link)

  servePage(ctx)

  const recover = () => (link.down ? toolbox.sync() : Promise.resolve()).then(() => link.down || outbox.flush())
  const timers = [setInterval(recover, RETRY_MS), setInterval(() => toolbox.sync(), REFRESH_MS)]
  for (const timer of timers) timer.unref()
  ctx.effect(() => async () => {
    timers.forEach(clearInterval)
    await outbox.close()
  })

  ctx.on('session/event', (session, event) => {
    try {
      outbox.add(session.header, event)
    } catch {}
  })

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const decision = await next()
    if (decision?.kind !== 'enter') return decision
    try {
      const { header } = agent.session
      const note = step === 1 ? await noteFor(link, header, decision) : ''
      return withTexts(decision, header, [note, ...(await outbox.takeNudges(header.id))])
    } catch {
      if (link.down && !link.hung) autostart()
      return decision
    }
  })

  await toolbox.sync()
  if (link.down && !link.hung) autostart()
}

async function noteFor(link, header, decision) {
  if (link.hung) return ''
  const events = decision.messages.map((data) => ({ type: 'user/message', data: Outbox.slim(data) }))
  const body = { cwd: header.cwd, harness: 'dsh', native: { header, events } }
  return (await link.request('/context', body, within(NOTE_MS))).text
}

function withTexts(decision, header, texts) {
  const text = texts.filter(Boolean).join('\n')
  if (!text) return decision
  // The wrong form of `source` fails the turn, or blocks a later migration of the session.
  const source = header.version >= 4 ? { kind: name } : { kind: 'plugin', plugin: name }
  const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
  return { ...decision, messages: [...decision.messages, message] }
}
