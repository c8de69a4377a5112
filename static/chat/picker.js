// The @ picker, as an ARIA combobox. It only helps with typing: the server decides what is a mention.
// Straight after a Latin word it is an e-mail address, unless the words around it are Chinese.
const NEW_WORD = /(?<![A-Za-z0-9\u00c0-\u024f_/@])/.source
const AMONG_CHINESE = /(?<=\p{sc=Han}\w+)|(?=.\p{sc=Han})/u.source
const TYPING = new RegExp(`(?:${NEW_WORD}|${AMONG_CHINESE})[@＠]([^\\s@＠]{0,64})$`, 'u')
const CARET_KEYS = ['ArrowLeft', 'ArrowRight', 'Home', 'End']
// Enough for the longest mention and what stands before it.
const LOOK_BACK = 70

export class Picker {
  #asked = 0
  #pending = null

  constructor(box, list, url) {
    this.box = box
    this.list = list
    this.url = url
    const update = () => {
      this.#pending = this.#update()
    }
    box.addEventListener('input', update)
    box.addEventListener('click', update)
    box.addEventListener('blur', () => this.close())
    list.addEventListener('pointerdown', (event) => event.preventDefault()) // the box keeps the focus
    list.addEventListener('click', ({ target }) => this.#choose(target.closest('[role=option]')))
  }

  /** Returns whether the key was the picker's. */
  press(key) {
    if (key === 'Escape') return this.close()
    if (CARET_KEYS.includes(key)) this.close()
    if (this.list.hidden) return false
    switch (key) {
      case 'Enter':
      case 'Tab':
        // Fast typing may have outrun the list.
        this.#pending.then(() => this.#choose(this.#selected))
        return true
      case 'ArrowDown':
        this.#select(this.#selected.nextElementSibling ?? this.list.firstElementChild)
        return true
      case 'ArrowUp':
        this.#select(this.#selected.previousElementSibling ?? this.list.lastElementChild)
        return true
      default:
        return false
    }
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
    return TYPING.exec(this.box.value.slice(Math.max(0, caret - LOOK_BACK), caret))
  }

  async #update() {
    if (!this.#typing) return this.close()
    const asked = ++this.#asked
    const [, query] = this.#typing
    const options = await this.#fetchOptions(query)
    const isOutdated = asked !== this.#asked
    if (isOutdated) return
    this.list.innerHTML = options
    if (!this.list.children.length) return this.close()
    this.list.hidden = false
    this.box.ariaExpanded = 'true'
    this.#select(this.list.firstElementChild)
  }

  /** As HTML. There are none when the server cannot be reached, or sends the sign-in page. */
  async #fetchOptions(query) {
    const answer = await fetch(`${this.url}?${new URLSearchParams({ q: query })}`).catch(() => null)
    if (!answer?.ok || answer.redirected) return ''
    return answer.text()
  }

  #select(option) {
    for (const each of this.list.children) each.ariaSelected = String(each === option)
    this.box.setAttribute('aria-activedescendant', option.id)
    option.scrollIntoView({ block: 'nearest' })
  }

  #choose(option) {
    if (!option || !this.#typing) return
    const caret = this.box.selectionStart
    const [typed] = this.#typing
    this.box.setRangeText(`@${option.dataset.id} `, caret - typed.length, caret, 'end')
    this.box.dispatchEvent(new Event('input', { bubbles: true }))
  }
}
