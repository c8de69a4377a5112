// Digital lives under @, and a consultation as a card.

function resultOf(block) {
  const text = block?.content?.[0]?.text
  try {
    return text && JSON.parse(text)
  } catch {
    return { error: text }
  }
}

export default function ({ ctx, require, ask, h, say, quiet, place }) {
  const { MarkdownText } = require('@deepseek-ai/dsh-client-ui-primitives')

  async function candidates(_session, { query, signal }) {
    const { lives } = await ask('lives', { query }, signal).catch(() => ({ lives: [] }))
    return lives.map(({ id, name, description }) => ({
      name,
      description: `@${id} ${description}`,
      value: id,
      section: say('lives'),
    }))
  }

  function Answer({ id, name, answer, error }) {
    const card = { margin: '6px 0', padding: '10px 14px', border: '1px solid var(--dsw-alias-border-l2)', borderRadius: 12 }
    return h(
      'section',
      { 'data-dsh-web-card': id ?? '', style: card },
      id && h('div', { style: { marginBottom: 4 } }, h('strong', null, name), ' ', h('span', { style: quiet }, `@${id}`)),
      error ? h('span', { style: quiet }, error) : h(MarkdownText, { text: answer }),
    )
  }

  function Consultation({ block }) {
    const result = resultOf(block)
    if (!result) return h('div', { style: quiet }, say('asking'))
    const answers = result.answers ? [...result.answers, ...result.failed] : [result]
    return answers.map((answer, key) => h(Answer, { ...answer, key }))
  }

  const onPick = ({ candidate }) => ({ text: `@${candidate.value} ` })
  ctx.effect(() =>
    ctx.inputTriggers.registerSource({ trigger: '@', name: 'dsh-web-lives', order: -10, showGroupTitle: false, candidates, onPick }),
  )
  for (const key of ['consult_digital_life', 'consult_digital_life_category']) {
    place({ name: 'tool.call.toolview', key }, Consultation)
  }
}
