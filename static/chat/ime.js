// Whether a key belongs to an input method. Browsers disagree on the order of events around the key that commits:
// - Safari ends the composition first, and then sends that Enter with keyCode 229.
// - Chrome sends the key first. On macOS the next Enter, a real one, may still be marked as composing.
// So a marked key counts as the user's only when the committing key is known to be past.
const COMMITS = /^(Enter|NumpadEnter|Space|Digit\d| |\d)$/

export function watchComposition(box) {
  let stage = 'none'
  let committing = false

  box.addEventListener('compositionstart', () => {
    stage = 'composing'
    committing = false
  })
  box.addEventListener('compositionend', () => (stage = committing ? 'committed' : 'ended'))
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
    const free = stage === 'committed' && keydown.key === 'Enter'
    if (stage === 'committed') stage = 'none'
    return !free && (keydown.isComposing || keydown.keyCode === 229)
  }
}
