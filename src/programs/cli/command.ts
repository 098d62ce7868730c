// An operation as a Command of @effect/cli.
import * as Args from "@effect/cli/Args"
import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import type { CommandDirective } from "@effect/cli/CommandDirective"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../services/domain/errors.ts"
import { didYouMean } from "../../services/domain/text/suggest.ts"
import { type Refused, refusedBy } from "../runtime/invoke.ts"
import type { Operation } from "../runtime/operation.ts"
import { globalParameters, helpFlag, type Parameter, parametersOf, spelling } from "../runtime/parameters.ts"
import { mistakeIn, splitArguments } from "./argv.ts"
import { flagValue, type Given, givenIn, valueOf } from "./input.ts"

/** Text goes in behind a character that no real argument can hold, so that none is taken for a flag. */
const marked = (text: string) => `\0${text}`
const unmarked = (text: string) => text.slice(1)

// AWR words its own help and suggestions. No flag is as long as this limit, so @effect/cli computes none.
const config = CliConfig.make({ isCaseSensitive: true, showBuiltIns: false, autoCorrectLimit: Infinity })

const optionOf = (parameter: Parameter): Options.Options<unknown> => {
  const [name = "", ...aliases] = parameter.names
  if (parameter.type === "boolean") return Options.boolean(name, { aliases })
  const text = aliases.reduce((option, alias) => Options.withAlias(option, alias), Options.text(name))
  const value = (word: string) => flagValue(parameter, unmarked(word))
  return parameter.repeats ? Options.map(Options.repeated(text), (words) => words.map(value)) : Options.map(text, value)
}

/** Each is optional here, since the operation's Schema says what is missing. */
const argumentOf = (parameter: Parameter): Args.Args<unknown> => {
  const word = Args.map(Args.text({ name: spelling(parameter) }), (word) => valueOf(parameter, unmarked(word)))
  return parameter.repeats
    ? Args.map(Args.repeated(word), (words) => (words.length > 0 ? words : undefined))
    : Args.withDefault(word, undefined)
}

/**
 * Nests the Command under its parents, parses, and runs the handler. `Command.run` would print its own errors and
 * help. Words that no argument takes go to `refuse`.
 */
const parseAndHandle = <E, A>(
  parents: ReadonlyArray<string>,
  command: Command.Command<string, never, E, A>,
  argv: ReadonlyArray<string>,
  refuse: (extra: string) => E
): Effect.Effect<void, E> => {
  const parent = parents.at(-1)
  if (parent !== undefined) {
    const group = Command.withSubcommands(Command.make(parent), [command])
    return parseAndHandle(parents.slice(0, -1), group, argv, refuse)
  }
  // Its type names services for checking paths and for prompts, which plain text never reaches for.
  const parsed = CommandDescriptor.parse(command.descriptor, argv, config) as Effect.Effect<
    CommandDirective<A>,
    unknown
  >
  return Effect.flatMap(Effect.orDie(parsed), (directive) => {
    if (directive._tag === "BuiltIn") return Effect.dieMessage("A built-in flag of @effect/cli got through.")
    const [extra] = directive.leftover
    return extra === undefined ? command.handler(directive.value) : Effect.fail(refuse(unmarked(extra)))
  })
}

/** Builds the operation's Command, and runs it on the arguments with this handler. */
export const runAsCommand = <E>(
  operation: Operation,
  args: ReadonlyArray<string>,
  handle: (given: Given & { readonly help: boolean }) => Effect.Effect<void, E>
): Effect.Effect<void, E | Refused> => {
  const own = parametersOf(operation)
  const parameters = [...own, ...globalParameters]
  const usage = (message: string, lead: string) =>
    refusedBy(new InvalidInput({ message, hint: `${lead}See: awr ${operation.name} --help` }))

  const { words, flags } = splitArguments(args, parameters)
  const mistake = mistakeIn(operation.name, flags)
  if (mistake) {
    const known = parameters.flatMap(({ names }) => names.map((name) => `--${name}`))
    return Effect.fail(usage(mistake.message, mistake.flag.parameter ? "" : didYouMean(mistake.flag.name, known)))
  }
  // `--help` stays out, or @effect/cli would answer it. A switch counts once, however often it is given.
  const passed = flags.filter(
    ({ parameter, value }, at) =>
      parameter !== helpFlag && (value !== undefined || flags.findIndex((it) => it.parameter === parameter) === at)
  )
  // Flags go last, since one that comes before a subcommand would be lost.
  const argv = [
    ...words.map(marked),
    ...passed.flatMap(({ name, value }) => (value === undefined ? [name] : [name, marked(value)]))
  ]

  // Each Option costs start-up time, so only those that the line uses are built.
  const options = parameters.filter((parameter) => passed.some((flag) => flag.parameter === parameter))
  const slots = (operation.cli.positionals ?? []).flatMap((field) => own.filter((it) => it.field === field))
  const help = flags.some(({ parameter }) => parameter === helpFlag)
  const path = operation.name.split(" ").map(marked)
  const command = Command.make(
    path.at(-1) ?? "",
    Object.fromEntries<Options.Options<unknown> | Args.Args<unknown>>([
      ...options.map((parameter) => [parameter.field, optionOf(parameter)] as const),
      ...slots.map((parameter) => [parameter.field, argumentOf(parameter)] as const)
    ]),
    (values): Effect.Effect<void, E | Refused> => handle({ ...givenIn(values), help })
  )
  const lead = "Put text with spaces in quotes, and repeat a flag for each of its values. "
  return parseAndHandle(path.slice(0, -1), command, argv, (extra) =>
    usage(`awr ${operation.name} did not expect "${extra}".`, lead)
  )
}
