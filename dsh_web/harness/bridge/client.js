// The browser half. A mistake in this file takes the harness's whole page down, so it only loads the rest.
window.__ModuleLoader__.load({
  id: 'dsh-web-bridge',
  factory(require) {
    async function start(ctx) {
      let isOldHarness = false
      async function send(question, details, signal) {
        if (!isOldHarness) {
          const request = { method: 'POST', headers: { 'content-type': 'application/json' }, signal }
          const response = await fetch('api/dsh-web', { ...request, body: JSON.stringify({ question, details }) })
          if (response.status !== 404) return response.json()
        }
        const result = await ctx.connection.rpc.call('/dsh-web', question, details, signal)
        isOldHarness = true
        return result
      }
      async function ask(question, details = {}, signal) {
        const result = await send(question, details, signal)
        if (!result.ok) throw new Error(result.error.message)
        return result.value
      }
      const { modules, style } = await ask('code')
      const shared = { ctx, require, ask, style }
      for (const source of modules) {
        const module = await import(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })))
        Object.assign(shared, module.default(shared))
      }
    }
    const begin = (ctx) => void start(ctx).catch((error) => console.warn('[dsh-web]', error))
    return { apply: (ctx) => void ctx.inject(['slots', 'connection', 'inputTriggers'], begin) }
  },
})
