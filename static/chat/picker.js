// The @ picker, as an ARIA combobox. It only helps with typing: the server decides what is a mention.
// Straight after a Latin word it is an e-mail address, unless the words around it are Chinese.
const NEW_WORD = /(?<![A-Za-z0-9\u00c0-\u024f_/@])/.source
const AMONG_CHINESE = /(?<=\p{sc=Han}\w+)|(?=.\p{sc=Han})/u.source
const TYPING = new RegExp(`(?:${NEW_WORD}|${AMONG_CHINESE})[@＠]([^\\s@＠]{0,64})$`, 'u')

export class Picker {
  #asked = 0
  #pending = null

  constructor(box, list, url) {
    Object.assign(this, { box, list, url })
    for (const type of ['input', 'click']) box.addEventListener(type, () => (this.#pending = this.#update()))
    box.addEventListener('blur', () => this.close())
    list.addEventListener('pointerdown', (event) => event.preventDefault()) // the box keeps the focus
    list.addEventListener('click', ({ target }) => this.#choose(target.closest('[role=option]')))
  }

  /** Returns whether the key was the picker's. */
  press(key) {
    if (['Escape', 'ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) return this.close() && key === 'Escape'
    if (this.list.hidden) return false
    if (key === 'Enter' || key === 'Tab') {
      // Fast typing may have outrun the list.
      this.#pending.then(() => this.#choose(this.#selected))
    } else if (key === 'ArrowDown') {
      this.#select(this.#selected.nextElementSibling ?? this.list.firstElementChild)
    } else if (key === 'ArrowUp') {
      this.#select(this.#selected.previousElementSibling ?? this.list.lastElementChild)
    } else return false
    return true
  }

  /** Returns whether it was open. */
  close() {
    const wasOpen = !this.list.hidden
    this.#asked++
    this.list.hidden = true
    this.list.replaceChildren()
    this.box.ariaExpanded = 'false'
    this.box.removeAttribute('aria-activedescendant')
    return wasOpen
  }

  get #selected() {
    return this.list.querySelector('[aria-selected=true]')
  }

  get #typing() {
    const caret = this.box.selectionStart
    return TYPING.exec(this.box.value.slice(Math.max(0, caret - 70), caret))
  }

  async #update() {
    if (!this.#typing) return this.close()
    const asked = ++this.#asked
    const answer = await fetch(`${this.url}?${new URLSearchParams({ q: this.#typing[1] })}`).catch(() => null)
    const options = answer?.ok && !answer.redirected ? await answer.text() : ''
    if (asked !== this.#asked) return
    this.list.innerHTML = options
    if (!this.list.children.length) return this.close()
    this.list.hidden = false
    this.box.ariaExpanded = 'true'
    this.#select(this.list.firstElementChild)
  }

  #select(option) {
    for (const each of this.list.children) each.ariaSelected = String(each === option)
    this.box.setAttribute('aria-activedescendant', option.id)
    option.scrollIntoView({ block: 'nearest' })
  }

  #choose(option) {
    if (!option || !this.#typing) return
    const caret = this.box.selectionStart
    this.box.setRangeText(`@${option.dataset.id} `, caret - this.#typing[0].length, caret, 'end')
    this.box.dispatchEvent(new Event('input', { bubbles: true }))
  }
}
