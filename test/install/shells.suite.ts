// Tab, pressed in each real shell on a terminal, which tmux provides.
import { execFileSync } from "node:child_process"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { builtAwr, eventually, projectOf, temporaryFolder } from "../support/project.ts"
import { manual } from "./machine.ts"

const onScreen = (project, shell, extra = {}) => {
  const home = temporaryFolder()
  symlinkSync(builtAwr, join(home, "awr"))
  const env = { PATH: `${home}:${process.env.PATH}`, HOME: home, LANG: "C.UTF-8", TERM: "xterm", ...extra }
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(home, "socket"), ...args], { env, encoding: "utf8" })
  tmux("new-session", "-d", "-x", "80", "-y", "50", "-c", project.root, ...shell.split(" "))
  onTestFinished(() => void tmux("kill-server"))
  const type = (text, key) => tmux("send-keys", "-l", text, ";", "send-keys", key)
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags)
  const enter = async (line) => {
    type(`clear; ${line}; echo over$(echo ly)`, "Enter")
    await eventually(screen).toContain("overly")
  }
  return { type, screen, enter, clear: () => tmux("send-keys", "C-u", "C-l") }
}

it.each([
  ["bash --norc", 'eval "$(awr completions bash)"', "true"],
  ["zsh -f", 'eval "$(awr completions zsh)"', "autoload -U compinit; compinit -u"],
  ["fish --no-config", "awr completions fish | source", "true"]
])("Tab completes in %s", { timeout: 300_000 }, async (shell, line, first) => {
  expect(manual).toContain(line.replace("|", "\\|"))
  const project = await projectOf({ id: "CART-2" }, { id: "web:登录" })
  const { type, screen, enter, clear } = onScreen(project, shell)
  await enter(`${first}; ${line}`)
  for (const [typed, completed] of [
    ["awr veri", "awr verify"],
    ["awr doctor repair exp", "awr doctor repair expire-claim"],
    ["awr start --take", "awr start --take-over"],
    ["awr status --view su", "awr status --view summary"],
    ["awr status --view=su", "awr status --view=summary"],
    ["awr work show CA", "awr work show CART-2"],
    ["awr start web:", "awr start web:登录"],
    ["awr init --ledger work-l", "awr init --ledger work-ledger.yaml"]
  ]) {
    clear()
    type(typed, "Tab")
    await eventually(screen).toContain(completed)
  }
})

it.each([
  [{}, true],
  [{ NO_COLOR: "1" }, false]
])("with %j on a terminal, bold is %s, and a long row wraps under its column", async (env, bold) => {
  const project = await projectOf({ id: "A", title: "为购物车的总价加上税费".repeat(5) })
  const { screen, enter } = onScreen(project, "bash --norc", env)
  await enter("awr ready")
  expect(screen("-e").includes("\u001b[1mNext:")).toBe(bold)
  const [, lead, indent] = /^(.*?)为.*\n( +)\S/m.exec(screen())
  expect(indent.length).toBe(lead.length)
})
