// Answers the browser half's fixed questions. The token stays here.
import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { DATA, Link, within } from './link.js'

const MODULES = ['page-shared.js', 'page-frames.js', 'page-mood.js', 'page-lives.js']
const ANSWER_MS = 4000
const LINK_MS = 30_000

const own = (name) => readFile(new URL(name, import.meta.url), 'utf8')
const text = (value) => (typeof value === 'string' ? value.slice(0, 4096) : undefined)

export function servePage(ctx) {
  // The page says for itself when the app is away, and must not make the turns think that it hangs.
  const link = Object.assign(new Link(), { down: true })
  const questions = {
    async code() {
      return { modules: await Promise.all(MODULES.map(own)), style: await own('portrait.css') }
    },
    async presence({ cwd, session, language }) {
      const body = { cwd: text(cwd), session: text(session), language: text(language) }
      return link.request('/presence', body, within(ANSWER_MS))
    },
    async lives({ query }) {
      return link.request('/presence/lives', { query: text(query)?.slice(0, 200) ?? '' }, within(ANSWER_MS))
    },
    /** Only a harness with a sign-in of its own gives an `origin`. */
    async signIn(_details, origin) {
      if (!origin) return null
      const [program, ...words] = JSON.parse(await own('program.json'))
      const options = { env: { ...process.env, DSH_HOME: fileURLToPath(new URL('../', DATA)) }, timeout: LINK_MS, windowsHide: true }
      const { stdout } = await promisify(execFile)(program, [...words, 'frame_link', origin], options)
      return stdout.trim()
    },
  }

  async function answer(question, details, origin) {
    try {
      if (!Object.hasOwn(questions, question)) throw new Error('There is no such question.')
      return { ok: true, value: await questions[question](details ?? {}, origin) }
    } catch (error) {
      return { ok: false, error: { code: 'internal', message: error.message, details: {} } }
    }
  }

  // Not a top-level `inject`: a profile with no page has neither service.
  ctx.inject(['connection', 'webServer'], ({ connection }) => {
    if (!connection.fetch) {
      connection.rpc.handle('/dsh-web', (question, details) => answer(question, details), { authority: 'loopback' })
      return
    }
    connection.fetch.register({
      path: '/api/dsh-web',
      methods: ['POST'],
      requestBody: 'buffered',
      // By now the harness has checked its own cookie, and that the origin is its own.
      async fetch(request) {
        const { question, details } = await request.json()
        return Response.json(await answer(question, details, request.headers.get('origin')))
      },
    })
  })
}
