import * as Either from "effect/Either"
import skill from "../../../../skills/awr-handoff/SKILL.md?raw"
import { sha256 } from "../hash.ts"
import type { Edit } from "./edit.ts"

/** A whole file that is AWR's until someone edits it. `comment` makes a line a comment in its language. */
export const ownFileEdit = (holds: string, body: string, comment: (line: string) => string): Edit => {
  const stamped = (text: string) =>
    `${text}\n${comment(`Installed by AWR: ${sha256(text).slice(0, 12)}. Once edited, this file is yours.`)}\n`
  /** True of any version that AWR installed and nobody has edited. */
  const isOurs = (text: string) => {
    const plain = text.replaceAll("\r\n", "\n")
    return plain === stamped(plain.replace(/\n.*Installed by AWR: .*\n$/, ""))
  }
  return {
    holds,
    add: (path, text) =>
      Either.right(
        text === "" || isOurs(text)
          ? { text: stamped(body) }
          : { text, note: `${path} was edited, so it is left as it is.` }
      ),
    remove: (_path, text) => Either.right(isOurs(text) ? "" : text)
  }
}

/** Every host but Claude Code looks for skills in .agents. */
export const skillFile = (folder = ".agents") => ({
  path: `${folder}/skills/awr-handoff/SKILL.md`,
  edit: ownFileEdit("the handoff skill", skill, (line) => `<!-- ${line} -->`)
})
