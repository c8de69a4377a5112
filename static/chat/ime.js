// Whether a key belongs to an input method. Browsers disagree on the order of events around the key that commits:
// - Safari ends the composition first, and then sends that Enter, usually with keyCode 229 but not always.
// - Chrome sends the key first. On macOS the next Enter, a real one, may still be marked as composing.
// - A candidate that is picked with the mouse has no committing key at all.
// So a key counts as the user's once the committing key is known to be past, or too late to come.
const COMMITS = /^(Enter|NumpadEnter|Space|Digit\d| |\d)$/
const COMMITTING_KEY_MS = 300

export function watchComposition(box) {
  let stage = 'none'
  let committing = false
  let endedAt = 0

  box.addEventListener('compositionstart', () => {
    stage = 'composing'
    committing = false
  })
  box.addEventListener('compositionend', ({ timeStamp }) => {
    stage = committing ? 'committed' : 'ended'
    endedAt = timeStamp
  })
  box.addEventListener('keyup', () => {
    committing = false
    if (stage === 'ended') stage = 'committed'
  })
  box.addEventListener('blur', () => (stage = 'none'))

  return (keydown) => {
    if (stage === 'composing') {
      committing = COMMITS.test(keydown.code || keydown.key)
      return true
    }
    const marked = keydown.isComposing || keydown.keyCode === 229
    const isEnter = keydown.key === 'Enter'
    if (stage === 'ended' && keydown.timeStamp - endedAt < COMMITTING_KEY_MS) {
      if (isEnter && !marked) keydown.preventDefault() // or it would add a line
      return marked || isEnter
    }
    const followsComposition = stage !== 'none'
    stage = 'none'
    return marked && !(followsComposition && isEnter)
  }
}
