"""The browser half against a stand-in for 0.1.0-rc.8, which has no fetch route and whose turn tail is a chain."""

import json
import subprocess

from dsh_web.harness.connectors.dsh import SOURCE
from tests.support import need

OLD_PAGE = """
import { readFileSync } from 'node:fs'
const own = (name) => readFileSync(`${process.argv[1]}/${name}`, 'utf8')
const modules = JSON.parse(own('host.js').match(/MODULES = (.*)/)[1].replaceAll("'", '"')).map(own)
const seen = { fetches: 0, slots: [] }
globalThis.Blob = class { constructor([source]) { this.source = source } }
URL.createObjectURL = ({ source }) => `data:text/javascript,${encodeURIComponent(source)}`
globalThis.fetch = async () => (seen.fetches++, { status: 404 })
globalThis.document = { addEventListener() {}, documentElement: { lang: 'en' } }
globalThis.setInterval = console.info = () => {}
const ctx = {
  inject: (_services, begin) => begin(ctx),
  effect: (run) => run(),
  connection: { rpc: { call: async () => ({ ok: true, value: { modules, lives: [{ id: 'poet' }] } }) } },
  inputTriggers: { registerSource: async ({ candidates }) => (seen.lives = await candidates(null, {})) },
  slots: {
    inject: (_name, register) => register(),
    register({ name }) {
      if (name === 'conversation.chat.turnTail') throw new Error('requires options.select')
      seen.slots.push(name)
    },
  },
}
globalThis.window = { __ModuleLoader__: { load: ({ factory }) => factory(() => ({})).apply(ctx) } }
process.on('exit', () => console.log(JSON.stringify(seen)))
await import(`file://${process.argv[1]}/client.js`)
"""


def test_a_slot_that_refuses_costs_no_other_part():
    command = [need("node"), "--input-type=module", "--eval", OLD_PAGE, SOURCE]
    seen = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert "tool.call.toolview" in seen["slots"]
    assert ([life["value"] for life in seen["lives"]], seen["fetches"]) == (["poet"], 1)
