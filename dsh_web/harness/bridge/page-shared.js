// What the page's parts share: words, a place in a slot, and the latest news of the session in view.
const POLL_MS = 1500
const WORDS = {
  voice: ['Inner voice', '小鱼日记'],
  lives: ['Digital lives', '数字生命'],
  panel: ['Inner life', '内心'],
  senses: ['Senses', '感官'],
  chat: ['Chat Panel', '对话面板'],
  away: ['dsh-web is not running', 'dsh-web 没有运行'],
  start: ['Start it with “dsh-web serve”. This page will notice.', '运行“dsh-web serve”即可启动，本页会自动恢复。'],
  opening: ['Opening…', '正在打开…'],
  unframed: ['This page cannot be shown here.', '此页面无法在这里显示。'],
  outside: ['Open it in dsh-web', '在 dsh-web 中打开'],
  asking: ['Consulting…', '正在请教…'],
}

export default function ({ ctx, require, ask }) {
  const react = require('react')
  const isChinese = () => document.documentElement.lang.startsWith('zh')
  const language = () => (isChinese() ? 'zh-hans' : 'en')

  /** `presence` is undefined until the first answer, and null while the app is away. */
  let news = { presence: undefined }
  let session = {}
  let asking = false
  const listeners = new Set()

  async function refresh() {
    if (document.hidden || asking || !listeners.size) return
    asking = true
    const about = session
    const presence = await ask('presence', { ...about, language: language() }).catch(() => null)
    asking = false
    if (about !== session) return refresh()
    if (JSON.stringify(presence) === JSON.stringify(news.presence) && news.session === about.session) return
    news = { presence, session: about.session }
    listeners.forEach((listener) => listener())
  }

  function subscribe(listener) {
    listeners.add(listener)
    if (listeners.size === 1) refresh()
    return () => listeners.delete(listener)
  }

  /** A slot may be of another kind in another version of the harness. That must not cost the other parts. */
  function place(options, view) {
    try {
      ctx.slots.inject(options.name, () => ctx.slots.register(options, view))
    } catch (error) {
      console.info(`[dsh-web] Nothing is shown in ${options.name}: ${error.message}`)
    }
  }

  ctx.effect(() => {
    const timer = setInterval(refresh, POLL_MS)
    document.addEventListener('visibilitychange', refresh)
    return () => {
      clearInterval(timer)
      document.removeEventListener('visibilitychange', refresh)
    }
  })

  return {
    react,
    h: react.createElement,
    language,
    say: (key) => WORDS[key][Number(isChinese())],
    quiet: { color: 'var(--dsw-alias-label-tertiary)', fontSize: 12 },
    place,
    useNews: () => react.useSyncExternalStore(subscribe, () => news),
    follow(chosen) {
      session = chosen
      refresh()
    },
  }
}
