// AWR's hooks and its MCP server in the hosts' JSON settings.
import * as Either from "effect/Either"
import { isRecord } from "effect/Predicate"
import { parseJson } from "../decode.ts"
import type { SourceFault } from "../errors.ts"
import { canonicalJson } from "../hash.ts"
import { type Edit, foreignServer, malformed, serverArguments } from "./edit.ts"
import { type Hollows, hollowsAt, type Path, removeAt, setAt, valueAt } from "./json-text.ts"
import { lineEndOf } from "./marked-block.ts"

/** The text, or an empty object for a blank file, once the places that AWR writes to have the right types. */
const checked = (path: string, text: string, section: string, lists: ReadonlyArray<string> = []) =>
  Either.gen(function* () {
    if (text.trim() === "") return `{}${lineEndOf(text)}`
    const refuse = (what: string, type: string): Either.Either<never, SourceFault> =>
      Either.left(malformed(path, `${what} must be ${type}.`, "Correct it, then run the command again."))
    const settings = yield* parseJson(path, text)
    if (!isRecord(settings)) return yield* refuse("The file", "a JSON object")
    const { [section]: entries = {} } = settings
    if (!isRecord(entries)) return yield* refuse(`"${section}"`, "an object")
    const odd = lists.find((name) => name in entries && !Array.isArray(entries[name]))
    return odd === undefined ? text : yield* refuse(`"${section}.${odd}"`, "a list")
  })

const listAt = (text: string, path: Path): ReadonlyArray<unknown> => {
  const value = valueAt(text, path)
  return Array.isArray(value) ? value : []
}

const same = (a: unknown, b: unknown) => canonicalJson(a) === canonicalJson(b)

// Only the forms that install writes: a user's longer command that also calls AWR is theirs.
const word = String.raw`(?:'[^']*'|\\'|[^\s'"\\;&|<>])+`
const ownCommand = new RegExp(
  String.raw`^(?:awr|${word} ${word}(?<=awr\.cjs'?)) client hook --client \w+(?: --[a-z-]+[ =]${word})*$`
)

const ownHandlers = (text: string, event: string) =>
  listAt(text, ["hooks", event]).flatMap((_, group) =>
    listAt(text, ["hooks", event, group, "hooks"]).flatMap((handler, at) =>
      isRecord(handler) && typeof handler["command"] === "string" && ownCommand.test(handler["command"])
        ? [{ handler, path: ["hooks", event, group, "hooks", at] }]
        : []
    )
  )

const withoutHandlers = (text: string, event: string, hollows: Hollows) =>
  ownHandlers(text, event).reduceRight((rest, { path }) => {
    const alone = listAt(rest, path.slice(0, -1)).length === 1
    return removeAt(rest, alone ? path.slice(0, -2) : path, hollows)
  }, text)

// Codex trusts a hook by its position, so AWR's are changed in place or go last.
const withHandlers = (text: string, [event, wanted]: readonly [string, ReadonlyArray<unknown>]) => {
  const own = ownHandlers(text, event)
  if (own.length === wanted.length) {
    return own.reduce(
      (rest, { handler, path }, at) => (same(handler, wanted[at]) ? rest : setAt(rest, path, wanted[at])),
      text
    )
  }
  const cleared = withoutHandlers(text, event, { [`hooks/${event}`]: "" })
  return setAt(cleared, ["hooks", event, listAt(cleared, ["hooks", event]).length], { hooks: wanted })
}

export const hooksEdit = (handlers: Readonly<Record<string, ReadonlyArray<unknown>>>): Edit => {
  const events = Object.keys(handlers)
  return {
    holds: `hooks for ${events.length} events`,
    add: (path, given) =>
      Either.map(checked(path, given, "hooks", events), (text) => ({
        text: Object.entries(handlers).reduce(withHandlers, text),
        hollows: hollowsAt(given, [[], ["hooks"], ...events.map((event) => ["hooks", event])])
      })),
    remove: (path, text, hollows) =>
      Either.map(checked(path, text, "hooks"), () =>
        events.reduceRight((rest, event) => withoutHandlers(rest, event, hollows), text)
      )
  }
}

const server = ["mcpServers", "awr"]

const hasOwnServer = (text: string) => {
  const words = [valueAt(text, [...server, "command"]), ...listAt(text, [...server, "args"])]
  const program = words.slice(0, -serverArguments.length)
  return (
    same(words.slice(program.length), serverArguments) &&
    (same(program, ["awr-mcp"]) || String(program[1]).endsWith("awr-mcp.cjs"))
  )
}

export const serverEdit = ([command, ...args]: ReadonlyArray<string>): Edit => ({
  holds: "the MCP server awr",
  add: (path, given) =>
    Either.map(checked(path, given, "mcpServers"), (text) => {
      if (valueAt(text, server) !== undefined && !hasOwnServer(text)) return { text, note: foreignServer(path) }
      return {
        text: Object.entries({ command, args }).reduce(
          (rest, [key, value]) =>
            same(valueAt(rest, [...server, key]), value) ? rest : setAt(rest, [...server, key], value),
          text
        ),
        hollows: hollowsAt(given, [[], ["mcpServers"]])
      }
    }),
  remove: (path, text, hollows) =>
    Either.map(checked(path, text, "mcpServers"), () => (hasOwnServer(text) ? removeAt(text, server, hollows) : text))
})
