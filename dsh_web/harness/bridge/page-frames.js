// The app's own pages, framed in Settings and in a panel.
const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]']

/** With this page's host name: `localhost` and `127.0.0.1` share no cookies. */
function addressOf(app, path) {
  const url = new URL(path, app)
  if (LOOPBACK.includes(url.hostname) && LOOPBACK.includes(location.hostname)) url.hostname = location.hostname
  return url
}

/** A framed page takes its light or dark from its frame. */
function scheme() {
  const text = Object.assign(document.createElement('span'), { hidden: true })
  text.style.color = 'var(--dsw-alias-label-primary)'
  document.body.append(text)
  const red = Number(getComputedStyle(text).color.match(/[\d.]+/)[0])
  text.remove()
  return red > 128 ? 'dark' : 'light'
}

export default function ({ ctx, ask, react, h, say, quiet, language, place, useNews }) {
  let signedIn = false

  /** Null where the harness has no sign-in to vouch for the user. */
  async function sourceFor(app, path) {
    const page = addressOf(app, path)
    page.searchParams.set('frame-language', language())
    if (signedIn) return page.href
    const link = await ask('signIn')
    if (!link) return null
    const door = addressOf(app, link)
    door.searchParams.set('next', page.pathname + page.search)
    return door.href
  }

  function useScheme() {
    const [value, setValue] = react.useState(scheme)
    react.useEffect(() => {
      const observer = new MutationObserver(() => setValue(scheme()))
      for (const node of [document.documentElement, document.body]) observer.observe(node, { attributes: true })
      return () => observer.disconnect()
    }, [])
    return value
  }

  function Frame({ path, title, height = '100%' }) {
    const { presence } = useNews()
    const colorScheme = useScheme()
    const [source, setSource] = react.useState()
    // A frame that is showing stays through an outage, since something may have been typed in it.
    const app = source ? undefined : presence?.url
    react.useEffect(() => {
      if (app) sourceFor(app, path).then(setSource, () => setSource(null))
    }, [app])
    const notice = (...content) => h('p', { role: 'status', style: { ...quiet, fontSize: 14, padding: 24 } }, ...content)
    const away = presence === null && notice(say('away'), h('br'), say('start'))
    if (source) {
      const style = { width: '100%', height, border: 0, display: 'block', colorScheme }
      const frame = h('iframe', { src: source, title, style, allow: 'clipboard-write', onLoad: () => (signedIn = true) })
      return h(react.Fragment, null, away, frame)
    }
    if (away) return away
    if (source === undefined || !presence) return notice(say('opening'))
    const link = { href: addressOf(presence.url, path).href, target: '_blank', style: { color: 'var(--dsw-alias-label-primary)' } }
    return notice(say('unframed'), ' ', h('a', link, say('outside')))
  }

  function Tab({ name, chosen, choose }) {
    const style = {
      padding: '10px 2px',
      border: 0,
      borderBottom: `2px solid ${chosen ? 'currentColor' : 'transparent'}`,
      background: 'none',
      color: `var(--dsw-alias-label-${chosen ? 'primary' : 'tertiary'})`,
      font: 'inherit',
      fontSize: 14,
      cursor: 'pointer',
    }
    return h('button', { role: 'tab', 'aria-selected': chosen, onClick: choose, style }, say(name))
  }

  function Panel() {
    const { presence } = useNews()
    const [tab, setTab] = react.useState('senses')
    const [senses, setSenses] = react.useState()
    react.useEffect(() => setSenses((known) => presence?.path ?? known), [presence?.path])
    const path = tab === 'chat' ? '/chat/' : (senses ?? presence?.path)
    const tabs = ['senses', 'chat'].map((name) => h(Tab, { key: name, name, chosen: name === tab, choose: () => setTab(name) }))
    const bar = { display: 'flex', gap: 20, padding: '8px 32px 0', borderBottom: '1px solid var(--dsw-alias-border-l2)' }
    return h(
      'div',
      { style: { display: 'flex', flex: 1, flexDirection: 'column', height: '100%', minWidth: 0 } },
      h('div', { role: 'tablist', style: bar }, tabs),
      h(Frame, { key: path, path, title: say(tab) }),
    )
  }

  function Icon({ size = 18 }) {
    const stroke = { fill: 'none', stroke: 'currentColor', strokeWidth: 1.6, strokeLinecap: 'round', strokeLinejoin: 'round' }
    const cat = 'M4.5 9.5 5 4l4.5 2.5h5L19 4l.5 5.5c2.5 6-2 10.5-7.5 10.5S2 15.5 4.5 9.5ZM9 12.5v1m6-1v1m-4 2.5h2'
    return h('svg', { width: size, height: size, viewBox: '0 0 24 24', 'aria-hidden': true, ...stroke }, h('path', { d: cat }))
  }

  for (const [name, order] of [['voice', 60], ['lives', 61]]) {
    const page = () => h(Frame, { path: `/settings/${name}/`, title: say(name), height: 'min(680px, 76vh)' })
    place({ name: 'settings.section', id: `dsh-web-${name}`, order, label: () => say(name) }, page)
  }
  place({ name: 'sidebar.panellist', id: 'dsh-web', order: 50, label: () => say('panel') }, Icon)
  place({ name: 'main', key: 'dsh-web' }, Panel)

  function openSenses(presence) {
    const layout = ctx.get('layout')
    if (layout?.selectPanel) layout.selectPanel('dsh-web')
    else if (presence) window.open(addressOf(presence.url, presence.path))
  }
  return { Icon, openSenses }
}
