// The files in which each host is told about AWR. One more is one entry here, with its Edit.
import * as Either from "effect/Either"
import { shellWord } from "../text/wording.ts"
import { codexConfigEdit } from "./codex-config.ts"
import { type Edit, serverArguments } from "./edit.ts"
import type { Host } from "./hosts.ts"
import { hooksEdit, serverEdit } from "./json-settings.ts"
import { findBlock, lineEndOf, rejoin, withBlock } from "./marked-block.ts"
import { skillEdit } from "./skill.ts"

export interface Wiring {
  /** The argv that starts each program. */
  readonly awr: ReadonlyArray<string>
  readonly mcp: ReadonlyArray<string>
  readonly work?: string
  readonly writableRoot?: string
}

export interface ManagedFile {
  /** From the checkout's root. */
  readonly path: string
  /** What the host reads as well, and keeps out of Git by custom. A local project uses it instead. */
  readonly privatePath?: string
  readonly edit: Edit
}

const handler = (host: Host, { awr, work }: Wiring, timeout: number, ...flags: ReadonlyArray<string>) => ({
  type: "command",
  command: [...awr, "client", "hook", "--client", host, ...(work === undefined ? [] : ["--work", work]), ...flags]
    .map(shellWord)
    .join(" "),
  timeout
})

// Codex allows a hook three seconds at shutdown.
const [usualSeconds, shutdownSeconds] = [15, 3]

const commonHooks = (host: Host, wiring: Wiring) => {
  const usual = [handler(host, wiring, usualSeconds)]
  return {
    SessionStart: usual,
    UserPromptSubmit: usual,
    PreCompact: usual,
    PostCompact: usual,
    Stop: usual,
    SessionEnd: [handler(host, wiring, shutdownSeconds)]
  }
}

const codexHooks = (wiring: Wiring) => {
  // The limit counts four bytes as one, and Codex warns about it on events that carry no context.
  const raised = [{ ...handler("codex", wiring, usualSeconds, "--max-bytes", "64000"), additionalContextLimit: 16_000 }]
  return {
    ...commonHooks("codex", wiring),
    SessionStart: raised,
    UserPromptSubmit: raised,
    Interrupt: [handler("codex", wiring, shutdownSeconds)]
  }
}

// Claude Code's limit cannot be raised, but it holds for each handler alone.
const parts = ["1", "2", "3", "4", "5"]

const claudeHooks = (wiring: Wiring) => ({
  ...commonHooks("claude", wiring),
  SessionStart: parts.map((part) =>
    handler("claude", wiring, usualSeconds, "--part", part, "--parts", `${parts.length}`)
  )
})

export const managedFiles = (host: Host, wiring: Wiring): ReadonlyArray<ManagedFile> => {
  const server = [...wiring.mcp, ...serverArguments]
  return host === "codex"
    ? [
        { path: ".codex/hooks.json", edit: hooksEdit(codexHooks(wiring)) },
        { path: ".codex/config.toml", edit: codexConfigEdit(server, wiring.writableRoot) },
        { path: ".agents/skills/awr-handoff/SKILL.md", edit: skillEdit }
      ]
    : [
        {
          path: ".claude/settings.json",
          privatePath: ".claude/settings.local.json",
          edit: hooksEdit(claudeHooks(wiring))
        },
        { path: ".mcp.json", edit: serverEdit(server) },
        { path: ".claude/skills/awr-handoff/SKILL.md", edit: skillEdit }
      ]
}

/** Hides files in .git/info/exclude. Their paths start at the top of the repository. */
export const exclusionEdit = (paths: ReadonlyArray<string>): Edit => {
  const patterns = paths.map((path) => `/${path.replace(/[\\*?[]/g, "\\$&")}`)
  const add = (text: string, pattern: string) => (findBlock(text, pattern) ? text : withBlock(text, pattern, [pattern]))
  const remove = (text: string, pattern: string) => {
    const block = findBlock(text, pattern)
    if (!block) return text
    const others = block.body.split(/(?<=\n)/).filter((line) => line.trimEnd() !== pattern)
    return rejoin(block.head, others.join("") + block.tail, lineEndOf(text))
  }
  return {
    holds: "lines that hide the new files from Git",
    add: (_, text) => Either.right({ text: patterns.reduce(add, text) }),
    remove: (_, text) => Either.right(patterns.reduceRight(remove, text))
  }
}
