// Sends the chosen files in batches, so that a whole folder stays within the request limits and shows its progress.
const form = document.getElementById('import')
const list = document.getElementById('outcomes')
const progress = form.querySelector('progress')
const { uploadLimit, tooLarge } = document.getElementById('main').dataset
const BATCH = 50

function* batches(files) {
  let batch = []
  let size = 0
  for (const file of files) {
    if (batch.length === BATCH || (batch.length && size + file.size > uploadLimit)) {
      yield batch
      batch = []
      size = 0
    }
    batch.push(file)
    size += file.size
  }
  if (batch.length) yield batch
}

function fail(files, why) {
  for (const file of files) {
    const row = Object.assign(document.createElement('li'), { className: 'problem', textContent: `${file.name}: ${why}` })
    row.dataset.state = 'failed'
    list.append(row)
  }
}

async function send(batch) {
  if (batch[0].size > uploadLimit) return fail(batch, tooLarge)
  const body = new FormData()
  body.append('csrfmiddlewaretoken', form.elements.csrfmiddlewaretoken.value)
  for (const file of batch) body.append('files', file)
  const answer = await fetch(form.action, { method: 'POST', body, headers: { 'HX-Request': 'true' } }).catch(() => null)
  if (answer?.ok) list.insertAdjacentHTML('beforeend', await answer.text())
  else fail(batch, document.getElementById('trouble').dataset.offline)
}

form.addEventListener('change', async ({ target }) => {
  const files = [...target.files].filter((file) => !/\/(\.git|node_modules)\/|\/\.[^/]*$/.test(file.webkitRelativePath))
  list.replaceChildren()
  Object.assign(progress, { hidden: false, max: files.length, value: 0 })
  document.getElementById('counts').hidden = false
  for (const batch of batches(files)) {
    await send(batch)
    progress.value += batch.length
    for (const count of form.querySelectorAll('[data-count]')) {
      count.textContent = list.querySelectorAll(`[data-state=${count.dataset.count}]`).length
    }
  }
  progress.hidden = true
  target.value = ''
})
