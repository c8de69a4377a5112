// Following a reply while it is written, and the buttons under it.
const scroller = document.getElementById('scroller')
const thread = document.getElementById('thread')
const composer = document.getElementById('composer')
const POLL_MS = 100
const RETRY_MS = 1500
const OTHER_TABS_MS = 3000

const allUnfinished = () => [...thread.querySelectorAll('.reply[aria-busy=true]')]
const unfinished = () => allUnfinished().length > 0
const toBottom = () => (scroller.scrollTop = scroller.scrollHeight)
const parse = (html) => Object.assign(document.createElement('template'), { innerHTML: html }).content

let endPause = () => {}
function pause(ms) {
  return new Promise((done) => {
    endPause = done
    setTimeout(done, ms)
  })
}

/** Replaces only the blocks that differ, so that a selection or an open fold elsewhere in the reply stays. */
function patch(old, fresh) {
  const blocks = [...fresh.children]
  blocks.forEach((block, index) => {
    const present = old.children[index]
    if (!present) return old.append(block)
    if (present.open && block.localName === 'details') block.open = true
    if (present.isEqualNode(block)) return
    if (present.className === block.className && block.matches('.prose, details')) patch(present, block)
    else present.replaceWith(block)
  })
  while (old.children.length > blocks.length) old.lastElementChild.remove()
}

function show(reply, html) {
  const fresh = parse(html).firstElementChild
  if (Number(fresh.dataset.revision) < Number(reply.dataset.revision)) return
  const atBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40
  patch(reply, fresh)
  Object.assign(reply.dataset, fresh.dataset)
  reply.ariaBusy = fresh.getAttribute('aria-busy')
  if (atBottom) toBottom()
  if (!unfinished()) document.body.dispatchEvent(new Event('replied'))
}

async function request(reply, suffix, options) {
  const headers = { 'HX-Request': 'true', ...JSON.parse(document.body.getAttribute('hx-headers')) }
  const answer = await fetch(reply.dataset.url + suffix, { headers, ...options }).catch(() => null)
  if ((answer?.status === 404 && !options) || answer?.headers.has('HX-Redirect')) location.reload()
  else if (answer?.status === 200) show(reply, await answer.text())
  return answer
}

/** The server slows the pace as more replies are being written. */
function pauseAfter(answer) {
  if (!answer?.ok) return RETRY_MS
  const asked = Number(answer.headers.get('Poll-After-Ms') ?? POLL_MS)
  return document.hidden ? Math.max(asked, RETRY_MS) : asked
}

let following = false
async function follow() {
  if (following) return
  following = true
  while (unfinished()) {
    showButtons()
    const replies = allUnfinished()
    // A browser has few connections to one host, so neither a hidden tab nor a round table keeps any waiting.
    const wait = document.hidden || replies.length > 1 ? '' : '&wait'
    const poll = (reply) => request(reply, `?revision=${reply.dataset.revision}${wait}`).catch(() => null)
    const answers = await Promise.all(replies.map(poll))
    if (unfinished()) await pause(Math.max(...answers.map(pauseAfter)))
  }
  following = false
  showButtons()
}

function showButtons() {
  if (!composer) return
  composer.elements.stop.hidden = !unfinished()
  composer.elements.send.hidden = unfinished()
}

async function act(reply, action) {
  const answer = await request(reply, `${action}/`, { method: 'POST' })
  const trouble = document.getElementById('trouble')
  trouble.hidden = Boolean(answer?.ok)
  const explained = answer?.headers.get('Content-Type')?.startsWith('text/plain')
  if (!answer?.ok) trouble.textContent = explained ? await answer.text() : trouble.dataset.offline
  const button = reply.querySelector(`[data-action=${action}]`) ?? composer?.elements.text
  button?.focus({ preventScroll: true })
  showButtons()
  endPause() // a retried reply's first words must not wait for it
  follow()
}

thread.addEventListener('click', ({ target }) => {
  const button = target.closest('[data-action]')
  if (button) act(button.closest('.reply'), button.dataset.action)
})

// Stop takes Send's place, so the second half of a double click would land on it.
composer?.elements.stop.addEventListener('click', ({ detail }) => {
  if (detail < 2) allUnfinished().forEach((reply) => act(reply, 'stop'))
})
composer?.addEventListener('sent', ({ detail }) => catchUp().then(() => add(detail)))

function add(html) {
  for (const message of [...parse(html).children]) {
    const shown = document.getElementById(message.id)
    if (!shown) {
      thread.append(message)
      htmx.process(message)
      toBottom()
    } else if (shown.dataset.revision !== message.dataset.revision) show(shown, message.outerHTML)
  }
  follow()
}

/** With what another tab has added. */
async function catchUp() {
  const last = [...thread.querySelectorAll('article')].at(-1)?.id.slice(1) ?? 0
  const answer = await fetch(`${thread.dataset.url}from/${last}/`, { headers: { 'HX-Request': 'true' } }).catch(() => null)
  if (answer?.ok) add(await answer.text())
}

const lookAgain = () => document.hidden || following || catchUp()
setInterval(lookAgain, OTHER_TABS_MS)
document.addEventListener('visibilitychange', lookAgain)

// Earlier messages arrive above: what the user was looking at stays where it was.
let fromBottom
thread.addEventListener('htmx:beforeSwap', () => (fromBottom = scroller.scrollHeight - scroller.scrollTop))
thread.addEventListener('htmx:afterSwap', () => (scroller.scrollTop = scroller.scrollHeight - fromBottom))

toBottom()
follow()
