// AWR's hooks and its MCP server in the hosts' JSON settings.
import * as Either from "effect/Either"
import { isRecord } from "effect/Predicate"
import { parseJson } from "../decode.ts"
import type { SourceFault } from "../errors.ts"
import { canonicalJson } from "../hash.ts"
import { foreignServer, malformed, serverArguments, type Edit } from "./edit.ts"
import { hollowsAt, removeAt, setAt, valueAt, type Hollows, type Path } from "./json-text.ts"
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
  String.raw`^(?:awr|${word} ${word}(?<=awr\.cjs'?)) client hook --client \w+(?: --insist| --[a-z-]+[ =]${word})*$`
)

const isOwn = (handler: unknown) =>
  isRecord(handler) && [handler["command"], handler["bash"]].some((it) => typeof it === "string" && ownCommand.test(it))

/** An event's list holds handlers, or groups of them. */
const ownHandlers = (text: string, event: string) =>
  listAt(text, ["hooks", event]).flatMap((entry, group): ReadonlyArray<{ handler: unknown; path: Path }> =>
    isOwn(entry)
      ? [{ handler: entry, path: ["hooks", event, group] }]
      : listAt(text, ["hooks", event, group, "hooks"]).flatMap((handler, at) =>
          isOwn(handler) ? [{ handler, path: ["hooks", event, group, "hooks", at] }] : []
        )
  )

const withoutHandlers = (text: string, event: string, hollows: Hollows) =>
  ownHandlers(text, event).reduceRight((rest, { path }) => {
    const isWholeGroup = path.length > 3 && listAt(rest, path.slice(0, -1)).length === 1
    return removeAt(rest, isWholeGroup ? path.slice(0, -2) : path, hollows)
  }, text)

interface HookLayout {
  /** Handlers stand directly in each event's list, and the file states its version. */
  readonly flat?: true
  /** The tools that each of an event's handlers is for. It then has a group to itself. */
  readonly matchers?: Readonly<Record<string, ReadonlyArray<string>>>
}

// Codex trusts a hook by its position, so AWR's are changed in place or go last.
const withHandlers =
  ({ flat, matchers = {} }: HookLayout) =>
  (text: string, [event, wanted]: readonly [string, ReadonlyArray<unknown>]) => {
    const own = ownHandlers(text, event)
    if (own.length === wanted.length) {
      return own.reduce(
        (rest, { handler, path }, at) => (same(handler, wanted[at]) ? rest : setAt(rest, path, wanted[at])),
        text
      )
    }
    const groups = matchers[event]?.map((matcher, at) => ({ matcher, hooks: [wanted[at]] })) ?? [{ hooks: wanted }]
    const entries = flat ? wanted : groups
    return entries.reduce<string>(
      (rest, entry) => setAt(rest, ["hooks", event, listAt(rest, ["hooks", event]).length], entry),
      withoutHandlers(text, event, { [`hooks/${event}`]: "" })
    )
  }

export const hooksEdit = (
  handlers: Readonly<Record<string, ReadonlyArray<unknown>>>,
  layout: HookLayout = {}
): Edit => {
  const events = Object.keys(handlers)
  const hasVersion = (text: string) => valueAt(text, ["version"]) !== undefined
  return {
    holds: `hooks for ${events.length} events`,
    add: (path, given) =>
      Either.map(checked(path, given, "hooks", events), (text) => {
        const addsVersion = layout.flat && !hasVersion(text)
        return {
          text: Object.entries(handlers).reduce(withHandlers(layout), addsVersion ? setAt(text, ["version"], 1) : text),
          hollows: {
            ...hollowsAt(given, [[], ["hooks"], ...events.map((event) => ["hooks", event])]),
            ...(layout.flat && { version: addsVersion ? "added" : "kept" })
          }
        }
      }),
    remove: (path, text, hollows) =>
      Either.map(checked(path, text, "hooks"), () => {
        const rest = events.reduceRight((left, event) => withoutHandlers(left, event, hollows), text)
        // In a clone nothing says who wrote the version, and it goes with the last hook.
        const isVersionOurs = hollows["version"]
          ? hollows["version"] === "added"
          : valueAt(rest, ["hooks"]) === undefined
        return layout.flat && rest !== text && isVersionOurs ? removeAt(rest, ["version"], hollows) : rest
      })
  }
}

const hasOwnServer = (text: string, server: Path) => {
  const words = [valueAt(text, [...server, "command"]), ...listAt(text, [...server, "args"])].flat()
  const program = words.slice(0, -serverArguments.length)
  return (
    same(words.slice(program.length), serverArguments) &&
    (same(program, ["awr-mcp"]) || String(program[1]).endsWith("awr-mcp.cjs"))
  )
}

/** `entry` is the server's settings, in the section that lists a host's servers. */
export const serverEntryEdit = (section: string, entry: Readonly<Record<string, unknown>>): Edit => {
  const server = [section, "awr"]
  return {
    holds: "the MCP server awr",
    add: (path, given) =>
      Either.map(checked(path, given, section), (text) => {
        if (valueAt(text, server) !== undefined && !hasOwnServer(text, server))
          return { text, note: foreignServer(path) }
        return {
          text: Object.entries(entry).reduce(
            (rest, [key, value]) =>
              same(valueAt(rest, [...server, key]), value) ? rest : setAt(rest, [...server, key], value),
            text
          ),
          hollows: hollowsAt(given, [[], [section]])
        }
      }),
    remove: (path, text, hollows) =>
      Either.map(checked(path, text, section), () =>
        hasOwnServer(text, server) ? removeAt(text, server, hollows) : text
      )
  }
}

export const serverEdit = ([command, ...args]: ReadonlyArray<string>) =>
  serverEntryEdit("mcpServers", { command, args })
