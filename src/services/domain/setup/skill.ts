import * as Either from "effect/Either"
import skill from "../../../../skills/awr-handoff/SKILL.md?raw"
import { sha256 } from "../hash.ts"
import type { Edit } from "./edit.ts"

const stamped = (body: string) =>
  `${body}\n<!-- Installed by AWR: ${sha256(body).slice(0, 12)}. Once edited, this file is yours. -->\n`

/** True of any version that AWR installed and nobody has edited. */
const isOurs = (text: string) => {
  const plain = text.replaceAll("\r\n", "\n")
  return plain === stamped(plain.replace(/\n<!-- Installed by AWR: .*\n$/, ""))
}

export const skillEdit: Edit = {
  holds: "the handoff skill",
  add: (path, text) =>
    Either.right(
      text === "" || isOurs(text)
        ? { text: stamped(skill) }
        : { text, note: `${path} was edited, so it is left as it is.` }
    ),
  remove: (_path, text) => Either.right(isOurs(text) ? "" : text)
}
