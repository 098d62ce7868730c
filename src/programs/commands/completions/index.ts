import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional, required } from "../../../services/domain/fields.ts"
import { lines } from "../../../services/domain/text/layout.ts"
import { clip, shellWord } from "../../../services/domain/text/wording.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { type Candidate, completionsOf } from "./candidates.ts"

// Each script hands the words so far to `awr completions SHELL -- WORDS`, and offers the lines that come back.
// With no line, the shell offers file names.
export const scripts = {
  bash: `_awr() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <("$1" completions bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _awr awr`,

  zsh: `_awr() {
  local -a candidates
  candidates=(\${(f)"$(\${(Q)words[1]} completions zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  [[ $PREFIX == --*=* ]] && compset -P 1 '*='
  _describe awr candidates || _files
}
compdef _awr awr`,

  fish: `function __awr_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  $words[1] completions fish -- $words[2..] "$current" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$current"
end
complete -c awr -f -a '(__awr_complete)'`
}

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

const completions = defineOperation({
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
    const candidates = yield* completionsOf(words)
    return { ok: true, text: lines(candidates.map((candidate) => lineFor(shell, words.at(-1) ?? "", candidate))) }
  }),
  render: ({ text }) => text
})

export const operations = [completions]
