// From the first words of a command line to an operation, or to the help or the correction that they call for.
import * as Effect from "effect/Effect"
import { InvalidInput, Unsupported } from "../../services/domain/errors.ts"
import { didYouMean, nearest, offer } from "../../services/domain/text/suggest.ts"
import { commandWords, findOperation, loadCatalog, operationsUnder } from "../runtime/catalog.ts"
import { globalParameters } from "../runtime/parameters.ts"
import type { peekAtArguments } from "./argv.ts"
import { groupHelp, overview, wordsAt } from "./help.ts"

const unknownCommand = Effect.fnUntraced(function* (word: string) {
  // People leave the noun out: `awr show`, `awr claim`.
  const withNoun = (yield* loadCatalog).flatMap(({ name }) => (name.endsWith(` ${word}`) ? name : []))
  const hint = `${offer(withNoun.length > 0 ? withNoun.slice(0, 3) : nearest(word, commandWords))}See: awr --help`
  return yield* new Unsupported({ message: `There is no command "${word}".`, hint })
})

const strayFlag = (flag: string) => {
  const known = ["version", ...globalParameters.flatMap(({ names }) => names)].map((name) => `--${name}`)
  return new InvalidInput({
    message: `awr takes no flag ${flag} before a command.`,
    hint: `${didYouMean(flag, known) || "A command's own flags go after its name. "}See: awr --help`
  })
}

export const choose = Effect.fnUntraced(function* ({ words, help, stray }: ReturnType<typeof peekAtArguments>) {
  const [noun] = words
  if (stray && !commandWords.includes(noun ?? "")) return yield* strayFlag(stray)
  if (noun === undefined) return overview(yield* loadCatalog)
  if (!commandWords.includes(noun)) return yield* unknownCommand(noun)
  const chosen = yield* findOperation(words)
  // A word after a command such as `doctor` may be meant for one of its subcommands.
  const mayGoOn = chosen?.name === noun && words.length > 1 && !chosen.cli.positionals
  if (chosen && !mayGoOn) return chosen

  const inner = words.length > 1 ? yield* operationsUnder(words.slice(0, 2)) : []
  const operations = inner.length > 0 ? inner : yield* operationsUnder([noun])
  if (chosen && operations.length === 0) return chosen
  const depth = inner.length > 0 ? 2 : 1
  const group = words.slice(0, depth).join(" ")
  const typed = words[depth]
  if (help && typed === undefined) return groupHelp(group, operations)

  const known = wordsAt(depth, operations)
  const whole = operations.map(({ name }) => name.slice(group.length + 1))
  const deeper = whole.filter((rest) => rest.endsWith(` ${typed}`))
  const lead = typed === undefined ? "" : offer(deeper) || didYouMean(typed, known)
  return yield* new InvalidInput({
    message: typed === undefined ? `awr ${group} needs a subcommand.` : `awr ${group} has no subcommand "${typed}".`,
    hint: `${lead}It takes: ${known.join(", ")}. See: awr ${group} --help`
  })
})
