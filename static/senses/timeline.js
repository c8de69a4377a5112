// A click on the timeline picks that moment. The date field beside it does the same by keyboard.
document.addEventListener('click', ({ target, clientX }) => {
  const timeline = target.closest('.plot')?.closest('.timeline')
  if (!timeline) return
  const { left, width } = timeline.getBoundingClientRect()
  const [start, end] = [timeline.dataset.start, timeline.dataset.end].map(Number)
  const url = new URL(timeline.dataset.url + location.search, location)
  url.searchParams.set('at', new Date(1000 * Math.round(start + ((end - start) * (clientX - left)) / width)).toISOString())
  location.assign(url)
})
