// Small behaviours that every page shares, switched on by data attributes.
const PLACE = 'dsh-web place'
const DOUBLE_CLICK_MS = 500

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text)
  // There is no clipboard API on a plain-HTTP LAN address.
  const box = Object.assign(document.createElement('textarea'), { value: text, className: 'visually-hidden' })
  document.body.append(box)
  box.select()
  document.execCommand('copy')
  box.remove()
}

document.addEventListener('click', async ({ target }) => {
  const toggle = target.closest('[data-toggle]')
  if (toggle) toggle.ariaExpanded = String(toggle.ariaExpanded !== 'true')

  const filler = target.closest('[data-fill]')
  if (filler) Object.assign(document.getElementById(filler.dataset.fill), { value: filler.value }).focus()

  const button = target.closest('[data-copy]')
  if (button) {
    await copy(button.dataset.copy)
    button.dataset.label ??= button.textContent
    button.textContent = button.dataset.done
    setTimeout(() => (button.textContent = button.dataset.label), 1500)
  }
})

document.addEventListener('change', ({ target }) => target.matches('[data-submit]') && target.form.requestSubmit())

// The server hangs up on an oversized upload, which would look like a broken connection.
document.addEventListener('change', ({ target }) => {
  if (target.type !== 'file' || target.multiple) return
  const { uploadLimit, tooLarge } = document.getElementById('main').dataset
  target.setCustomValidity(target.files[0]?.size > uploadLimit ? tooLarge : '')
  target.reportValidity()
})

document.addEventListener('submit', (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm
  const isDoubleClick = event.target.dataset.sentAt > Date.now() - DOUBLE_CLICK_MS
  if (event.defaultPrevented || event.target.method !== 'post') return
  if (isDoubleClick || (question && !confirm(question))) return event.preventDefault()
  event.target.dataset.sentAt = Date.now()
  sessionStorage.setItem(PLACE, JSON.stringify({ url: location.href, top: scrollY }))
})

// An action that comes back to the same page leaves the user where they were, unless there is an error to see.
const place = JSON.parse(sessionStorage.getItem(PLACE))
sessionStorage.removeItem(PLACE)
const mistake = document.querySelector('.errorlist')
if (mistake) mistake.scrollIntoView({ block: 'center' })
else if (place?.url === location.href) scrollTo(0, place.top)

// A part that refreshes itself waits while it is out of sight, or while someone is reading or typing in it.
document.addEventListener('htmx:beforeRequest', (event) => {
  const part = event.detail.elt
  if (!part.matches('[data-calm]') || event.detail.requestConfig.triggeringEvent?.isTrusted) return
  const selection = getSelection()
  const selecting = !selection.isCollapsed && part.contains(selection.anchorNode)
  if (document.hidden || selecting || part.querySelector(':focus-visible, details[open]')) event.preventDefault()
})

// A refresh that brings nothing new leaves the page alone. CSRF tokens differ each time, so they do not count.
const shown = new WeakMap()
document.addEventListener('htmx:beforeSwap', ({ detail }) => {
  if (!detail.target.matches('[data-calm]') || !detail.shouldSwap) return
  const content = detail.serverResponse.replace(/name="csrfmiddlewaretoken" value="\w+"/g, '')
  detail.shouldSwap = shown.get(detail.target) !== content
  shown.set(detail.target, content)
})

const trouble = document.getElementById('trouble')
function complain(text) {
  trouble.textContent = text ?? trouble.dataset.offline
  trouble.hidden = false
}
document.addEventListener('htmx:sendError', () => complain())
document.addEventListener('htmx:responseError', ({ detail: { xhr } }) => {
  complain(xhr.getResponseHeader('Content-Type')?.startsWith('text/plain') ? xhr.responseText : undefined)
})
document.addEventListener('htmx:afterRequest', ({ detail }) => {
  const wasOffline = trouble.textContent === trouble.dataset.offline
  if (detail.successful && (wasOffline || detail.requestConfig.verb !== 'get')) trouble.hidden = true
})
trouble.addEventListener('click', () => (trouble.hidden = true))
