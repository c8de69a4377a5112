// Suggests an ID from the name, until the user types one of their own.
let suggested = ''

document.addEventListener('input', async ({ target }) => {
  if (target.name !== 'name') return
  const id = target.form.querySelector('[name=id]')
  const name = target.value
  const answer = await fetch(`${target.form.dataset.suggest}?${new URLSearchParams({ name })}`)
  const text = await answer.text()
  const untouched = ['', suggested].includes(id.value) && document.activeElement !== id
  if (answer.ok && !answer.redirected && untouched && name === target.value) id.value = suggested = text
})
