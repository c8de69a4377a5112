// Keeping the harness's copy of our tools the same as the app's list.
import { warn, within } from './link.js'

const LIST_MS = 1500
const CALL_MS = 240_000

export class Toolbox {
  /** By name: the definition as JSON, and how to unregister it. */
  #tools = new Map()
  #syncing = null

  constructor(ctx, link) {
    this.ctx = ctx
    this.link = link
  }

  /** Never rejects. */
  sync() {
    this.#syncing ??= this.#sync()
      .catch(() => {})
      .finally(() => (this.#syncing = null))
    return this.#syncing
  }

  async #sync() {
    const { tools } = await this.link.request('/tools', undefined, within(LIST_MS))
    this.link.found()
    const wanted = new Map(tools.map((tool) => [tool.name, JSON.stringify(tool)]))
    for (const [name, { definition, dispose }] of this.#tools) {
      if (wanted.get(name) === definition) continue
      dispose?.()
      this.#tools.delete(name)
    }
    for (const tool of tools) {
      if (!this.#tools.has(tool.name)) {
        this.#tools.set(tool.name, { definition: wanted.get(tool.name), dispose: this.#register(tool) })
      }
    }
  }

  #register({ name, description, parameters }) {
    try {
      return this.ctx.tools.register({
        name,
        description,
        parameters,
        timeoutMs: CALL_MS,
        isConcurrencySafe: () => true,
        output: { schema: {}, render: (_args, value) => [{ type: 'text', text: JSON.stringify(value) }] },
        execute: (args, exec) => this.#call(name, args, exec),
      })
    } catch (error) {
      warn(`Skipped the tool ${name}: another plugin probably holds that name (${error.message}).`)
    }
  }

  async #call(name, args, exec) {
    const header = exec.agent?.session?.header
    const body = { arguments: args, cwd: header?.cwd, session: header?.id }
    // Only a consultation has any reason to be slow.
    const timeout = AbortSignal.timeout(name.startsWith('consult_') ? CALL_MS : 10_000)
    const signal = exec.signal ? AbortSignal.any([exec.signal, timeout]) : timeout
    return (await this.link.request(`/tools/${name}`, body, signal)).result
  }
}
