// The message box. What is typed stays in this browser until the server has taken it.
import { watchComposition } from './ime.js'
import { Picker } from './picker.js'

const form = document.getElementById('composer')
const box = form.elements.text
const problem = form.querySelector('.problem')
const picker = new Picker(box, document.getElementById('picker'), form.dataset.pick)
const isComposing = watchComposition(box)
const DRAFT = `dsh-web draft ${form.action}`

// Not crypto.randomUUID, which is missing on a plain-HTTP LAN address.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-')
const draft = JSON.parse(localStorage.getItem(DRAFT)) ?? { text: box.value, key: newKey() }
let sending = false

function remember() {
  box.style.height = 'auto'
  box.style.height = `${box.scrollHeight}px`
  if (box.value) localStorage.setItem(DRAFT, JSON.stringify({ text: box.value, key: draft.key }))
  else localStorage.removeItem(DRAFT)
}

function keepFiles(files) {
  if (!form.elements.files) return
  const chosen = new DataTransfer()
  for (const file of files) chosen.items.add(file)
  form.elements.files.files = chosen.files
  listFiles()
}

function listFiles() {
  const list = document.getElementById('attached')
  const files = [...(form.elements.files?.files ?? [])]
  const buttons = files.map((file) => {
    const button = Object.assign(document.createElement('button'), { type: 'button', className: 'quiet' })
    button.textContent = `${file.name} ×`
    button.ariaLabel = `${list.dataset.remove} ${file.name}`
    button.onclick = () => keepFiles(files.filter((other) => other !== file))
    return button
  })
  list.replaceChildren(...buttons)
}

/** The message names the file, and the next try goes without it. */
function dropRefusedFile(message) {
  keepFiles([...(form.elements.files?.files ?? [])].filter((file) => !message.startsWith(`${file.name}: `)))
}

function refuse(message) {
  problem.hidden = false
  problem.textContent = message
  dropRefusedFile(message)
}

async function send() {
  const { uploadLimit, tooLarge } = document.getElementById('main').dataset
  const huge = [...(form.elements.files?.files ?? [])].find((file) => file.size > uploadLimit)
  if (huge) return refuse(`${huge.name}: ${tooLarge}`)
  const body = new FormData(form)
  body.set('key', draft.key)
  const text = box.value
  const answer = await fetch(form.action, { method: 'POST', body, headers: { 'HX-Request': 'true' } }).catch(() => null)
  if (answer?.headers.has('HX-Redirect')) return location.assign(answer.headers.get('HX-Redirect'))
  const kind = answer?.headers.get('Content-Type') ?? ''
  problem.hidden = Boolean(answer?.ok)
  if (!answer?.ok) {
    const said = kind.startsWith('text/plain') && (await answer.text())
    return refuse(said || document.getElementById('trouble').dataset.offline)
  }
  box.value = box.value.startsWith(text) ? box.value.slice(text.length) : box.value
  draft.key = newKey()
  keepFiles([])
  remember()
  if (kind.includes('json')) location.assign((await answer.json()).url)
  else form.dispatchEvent(new CustomEvent('sent', { detail: await answer.text() }))
}

form.addEventListener('submit', async (event) => {
  event.preventDefault()
  if (sending || !box.value.trim() || form.elements.send.hidden) return
  sending = true
  picker.close()
  await send().finally(() => (sending = false))
})

box.addEventListener('keydown', (event) => {
  if (isComposing(event) || event.shiftKey) return
  if (picker.press(event.key)) {
    event.preventDefault()
  } else if (event.key === 'Enter') {
    event.preventDefault()
    form.requestSubmit()
  }
})
box.addEventListener('input', remember)
form.addEventListener('change', listFiles)
box.value = draft.text
remember()
