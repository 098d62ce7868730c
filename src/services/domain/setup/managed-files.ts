// The files in which a host is told about AWR.
import * as Either from "effect/Either"
import type { Host } from "../hosts/known.ts"
import { shellWord } from "../text/wording.ts"
import { serverArguments, type Edit } from "./edit.ts"
import { findBlock, lineEndOf, rejoin, withBlock } from "./marked-block.ts"

export interface Wiring {
  /** The argv that starts each program. */
  readonly awr: ReadonlyArray<string>
  readonly mcp: ReadonlyArray<string>
  readonly work?: string
  readonly writableRoot?: string
  readonly insist?: boolean | undefined
}

export interface ManagedFile {
  /** From the checkout's root. */
  readonly path: string
  /** What the host reads as well, and keeps out of Git by custom. A local project uses it instead. */
  readonly privatePath?: string
  readonly edit: Edit
}

/** Installed commands outlive the version that wrote them, and Codex trusts their exact text. */
export const hookWords = (host: Host, { awr, work }: Wiring, ...flags: ReadonlyArray<string>) => [
  ...awr,
  ...["client", "hook", "--client", host],
  ...(work === undefined ? [] : ["--work", work]),
  ...flags
]

export const hookCommand = (...words: Parameters<typeof hookWords>) =>
  hookWords(...words)
    .map(shellWord)
    .join(" ")

export const stopFlags = ({ insist }: Wiring) => (insist ? ["--insist"] : [])

export const serverWords = ({ mcp }: Wiring) => [...mcp, ...serverArguments]

/** Codex allows a hook three seconds at shutdown. */
export const hookSeconds = { usual: 15, shutdown: 3 }

/** The handlers that Codex and Claude Code share. */
export const nestedHooks = (host: Host, wiring: Wiring) => {
  const handler = (timeout: number, ...flags: ReadonlyArray<string>) => ({
    type: "command",
    command: hookCommand(host, wiring, ...flags),
    timeout
  })
  const usual = [handler(hookSeconds.usual)]
  const hooks = {
    ...{ SessionStart: usual, UserPromptSubmit: usual, PreCompact: usual, PostCompact: usual },
    Stop: [handler(hookSeconds.usual, ...stopFlags(wiring))],
    SessionEnd: [handler(hookSeconds.shutdown)]
  }
  return { handler, usual, hooks }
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
