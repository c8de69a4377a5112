// Makes a life's identity the harness's whole system prompt, exactly as it is written.
import { readFileSync } from 'node:fs'

export const name = 'dsh-web-identity'
export const inject = ['systemPrompt']

export function apply(ctx, { path }) {
  ctx.systemPrompt.section({ name, order: 0, text: readFileSync(path, 'utf8'), complete: true, interpolate: false })
}
