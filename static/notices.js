// A browser notification for a fresh notice, once for all tabs.
const LAST = 'dsh-web notice'
const button = document.querySelector('[data-allow-notifications]')

if (button && window.Notification?.permission === 'default') {
  button.hidden = false
  button.addEventListener('click', () => Notification.requestPermission().then(() => (button.hidden = true)))
}

document.addEventListener('htmx:afterSwap', ({ target }) => {
  const fresh = target.querySelector?.('[data-notice]')
  if (!fresh || window.Notification?.permission !== 'granted') return
  if (localStorage.getItem(LAST) === fresh.dataset.notice) return
  localStorage.setItem(LAST, fresh.dataset.notice)
  const notification = new Notification('dsh-web', { body: fresh.textContent, tag: fresh.dataset.notice })
  notification.onclick = () => window.open(fresh.dataset.url)
})
