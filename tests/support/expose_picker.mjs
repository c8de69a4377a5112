// The harness's PyPI build keeps its directory picker where its workspace controller cannot find it, so its page has no
// workspaces. This plugin tells Node where the picker is, and mounts the controller a second time.
import { existsSync, readdirSync } from 'node:fs'
import { registerHooks } from 'node:module'

const SCOPE = 'node_modules/@deepseek-ai'
const PICKER = 'dsh-host-directory-picker'

const folders = [`/snapshot/node/${SCOPE}`]
for (const folder of folders) {
  folders.push(...readdirSync(folder).map((name) => `${folder}/${name}/${SCOPE}`).filter(existsSync))
}
const holder = folders.find((folder) => existsSync(`${folder}/${PICKER}`))

registerHooks({
  resolve(specifier, context, next) {
    const parentURL = specifier.endsWith(`/${PICKER}`) ? `file://${holder}/${PICKER}/lib/index.js` : context.parentURL
    return next(specifier, { ...context, parentURL })
  },
})

export async function apply(ctx) {
  const path = `${folders[0]}/dsh/${SCOPE}/dsh-web-app/${SCOPE}/dsh-api-workspace-controller/lib/index.js`
  const controller = await import(`file://${path}?second`)
  ctx.plugin(controller.default ?? controller, {})
}
