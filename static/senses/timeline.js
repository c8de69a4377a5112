// A click on the timeline picks that moment. The date field beside it does the same by keyboard.
document.addEventListener('click', ({ target, clientX }) => {
  const timeline = target.closest('.plot')?.closest('.timeline')
  if (!timeline) return
  const { left, width } = timeline.getBoundingClientRect()
  const [start, end] = [timeline.dataset.start, timeline.dataset.end].map(Number)
  const share = (clientX - left) / width
  const seconds = Math.round(start + (end - start) * share)
  const url = new URL(timeline.dataset.url + location.search, location)
  url.searchParams.set('at', new Date(1000 * seconds).toISOString())
  location.assign(url)
})
