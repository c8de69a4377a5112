// Small behaviours that every page shares, switched on by data attributes.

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

  const button = target.closest('[data-copy]')
  if (button) {
    await copy(button.dataset.copy)
    button.dataset.label ??= button.textContent
    button.textContent = button.dataset.done
    setTimeout(() => (button.textContent = button.dataset.label), 1500)
  }
})

document.addEventListener('submit', (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm
  if (question && !confirm(question)) event.preventDefault()
})

// A part that refreshes itself waits while it is out of sight, or while someone is reading or typing in it.
document.addEventListener('htmx:beforeRequest', (event) => {
  const part = event.detail.elt
  if (!part.matches('[data-calm]') || event.detail.requestConfig.triggeringEvent?.isTrusted) return
  const selection = getSelection()
  const selecting = !selection.isCollapsed && part.contains(selection.anchorNode)
  if (document.hidden || selecting || part.querySelector(':focus-visible, details[open]')) event.preventDefault()
})

document.addEventListener('htmx:afterRequest', ({ detail: { xhr } }) => {
  const aborted = xhr.status === 0 && xhr.readyState === XMLHttpRequest.UNSENT
  if (!aborted) document.getElementById('offline').hidden = xhr.status > 0 && xhr.status < 500
})
document.addEventListener('htmx:sendError', () => (document.getElementById('offline').hidden = false))
