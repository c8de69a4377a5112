// The portrait and its sentence, and the diary's line under each turn.
const INSIDE_PORTRAIT = ':host { --accent: #4176e6; display: flex; flex: none } svg.portrait.small { width: 100%; height: 100% }'
const LAST_NOTICE = 'dsh-web notice'
const TOAST_MS = 12_000

export default function ({ require, style, react, h, say, quiet, place, useNews, follow, Icon, openSenses }) {
  /** In a shadow root, so that our styles and the harness's do not meet. */
  function Portrait({ drawing, size }) {
    const holder = react.useRef()
    react.useEffect(() => {
      const root = holder.current.shadowRoot ?? holder.current.attachShadow({ mode: 'open' })
      root.innerHTML = `<style>${style}${INSIDE_PORTRAIT}</style>${drawing}`
    }, [drawing])
    return h('span', { ref: holder, style: { width: size, height: size } })
  }

  function Mood({ presence, words, size }) {
    const row = { display: 'flex', gap: 8, alignItems: 'center', minWidth: 0, maxWidth: '100%', padding: '2px 6px' }
    const plain = { border: 0, background: 'none', fontFamily: 'inherit', cursor: 'pointer' }
    const oneLine = { overflow: 'hidden', textOverflow: 'ellipsis', whiteSpace: 'nowrap' }
    const alarm = presence?.stuck || presence?.red.join(', ')
    const sentence = presence?.sentence ?? say('away')
    return h(
      'button',
      {
        type: 'button',
        'aria-label': [sentence, alarm].filter(Boolean).join(' '),
        'data-dsh-web-mood': presence?.mood ?? '',
        title: [sentence, alarm].filter(Boolean).join('\n'),
        onClick: () => openSenses(presence),
        style: { ...row, ...plain, ...quiet },
      },
      presence?.portrait ? h(Portrait, { drawing: presence.portrait, size }) : h(Icon, { size: 16 }),
      words && h('span', { style: oneLine }, presence === null ? sentence : presence?.[words]),
      alarm && h('span', { style: { ...oneLine, flexShrink: 0.3, color: '#e5484d' } }, words === 'sentence' ? alarm : '●'),
    )
  }

  function ByTheComposer({ sessionId, useSessions }) {
    const cwd = useSessions((all) => all.byId[sessionId]?.cwd)
    const { presence, session } = useNews()
    react.useEffect(() => follow({ cwd, session: sessionId }), [cwd, sessionId])
    return presence !== undefined && session === sessionId && h(Mood, { presence, words: 'sentence', size: 30 })
  }

  function InTheSidebar({ wide }) {
    const { presence } = useNews()
    return presence !== undefined && h(Mood, { presence, words: wide && 'feeling', size: 26 })
  }

  function DiaryLine({ sessionId, turn }) {
    const { presence, session } = useNews()
    const line = session === sessionId && presence?.lines[turn.turn]
    return line ? h('p', { 'data-dsh-web-line': '', style: { ...quiet, fontSize: 13, margin: '4px 0' } }, line) : null
  }

  /** Each notice once, in whichever tab is in view. */
  function Notice() {
    const notice = useNews().presence?.notice
    const [shown, setShown] = react.useState()
    react.useEffect(() => {
      if (!notice || localStorage.getItem(LAST_NOTICE) === notice.key) return
      localStorage.setItem(LAST_NOTICE, notice.key)
      setShown(notice.text)
    }, [notice?.key])
    const { Toast } = require('@deepseek-ai/dsh-client-ui-primitives')
    return shown ? h(Toast, { text: shown, holdMs: TOAST_MS, onDone: () => setShown() }) : null
  }

  place({ name: 'shell.overlay', id: 'dsh-web-notice' }, Notice)
  place({ name: 'conversation.input.left', id: 'dsh-web-mood', order: 90 }, ByTheComposer)
  place({ name: 'sidebar.footer.action', id: 'dsh-web-mood' }, InTheSidebar)
  place({ name: 'conversation.chat.turnTail', id: 'dsh-web-line' }, DiaryLine)
}
