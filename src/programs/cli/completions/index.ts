import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { clip, shellWord } from "../../../services/domain/wording.ts"
import { optional, required } from "../../operations/fields.ts"
import { defineOperation, type Operation } from "../../operations/operation.ts"
import { lines } from "../../operations/text.ts"
import { type Candidate, candidatesFor } from "./candidates.ts"
import { scripts } from "./scripts.ts"

const Shell = Schema.Literal("bash", "zsh", "fish")

/** bash splits a word at each = and :, and keeps those as words of their own. */
const rejoined = (words: ReadonlyArray<string>) =>
  words
    .join("\0")
    .replace(/\0([=:]+)(\0|$)/g, "$1")
    .split("\0")

const lineFor = (shell: typeof Shell.Type, typed: string, { word, description }: Candidate) => {
  const flag = /^--[^=]+=/.exec(typed)?.[0] ?? ""
  if (shell === "fish") return `${flag}${word}\t${clip(description)}`
  if (shell === "zsh") return `${word.replace(/[\\:]/g, "\\$&")}${description && `:${clip(description)}`}`
  // It replaces only what follows the last of them, and quotes nothing.
  const kept = typed.search(/[^=:]*$/) - flag.length
  return shellWord(word.slice(kept))
}

const completions: Operation = defineOperation({
  name: "completions",
  description: "Print the script that makes Tab complete awr in bash, zsh or fish",
  cli: { positionals: ["shell", "words"], example: "awr completions bash" },
  input: Schema.Struct({
    shell: required(Shell, "bash, zsh or fish"),
    words: optional(Schema.Array(Schema.String), "For the script: after --, the words to complete the last of")
  }),
  output: Schema.Struct({ ok: Schema.Boolean, text: Schema.String }),
  handler: Effect.fnUntraced(function* ({ shell, words: given }) {
    if (!given) return { ok: true, text: scripts[shell] }
    const words = shell === "bash" ? rejoined(given) : given
    const candidates = yield* candidatesFor(words)
    return { ok: true, text: lines(candidates.map((candidate) => lineFor(shell, words.at(-1) ?? "", candidate))) }
  }),
  render: ({ text }) => text
})

export const operations = [completions]
