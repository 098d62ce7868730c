// AWR's MCP server and writable root in Codex's config.toml. Each edit is textual, and is checked by parsing its result.
import * as Either from "effect/Either"
import { isRecord } from "effect/Predicate"
import { isDeepStrictEqual } from "node:util"
import { parse, TomlError } from "smol-toml"
import { foreignServer, malformed, type Edit } from "../../../services/domain/setup/edit.ts"
import { findBlock, lineEndOf, rejoin, withBlock } from "../../../services/domain/setup/marked-block.ts"

const [serverBlock, sandboxBlock] = ["MCP server", "writable root"]
const [serverHeader, sandboxHeader] = ["[mcp_servers.awr]", "[sandbox_workspace_write]"]
const tag = "# awr: the journal's folder"
const string = String.raw`"(?:[^"\\]|\\.)*"`
const quoted = (text: string) => JSON.stringify(text)
const tableOf = (value: unknown) => (isRecord(value) ? value : {})

/** Splits a config into the two things that AWR may change, and the rest. */
const read = (path: string, text: string) =>
  Either.try({
    try: () => {
      const { mcp_servers, sandbox_workspace_write, ...top } = parse(text, { integersAsBigInt: "asNeeded" })
      const { awr, ...servers } = tableOf(mcp_servers)
      const { writable_roots, ...sandbox } = tableOf(sandbox_workspace_write)
      const roots: ReadonlyArray<unknown> = Array.isArray(writable_roots) ? writable_roots : []
      return { awr, roots, rest: [top, servers, sandbox] }
    },
    catch: (cause) =>
      malformed(
        path,
        "This is not valid TOML.",
        "Correct it, then run the command again.",
        cause instanceof TomlError ? cause.line : undefined
      )
  })
type Config = Either.Either.Right<ReturnType<typeof read>>

const verified = (path: string, before: Config, text: string, holds: (after: Config) => boolean, repair: string) => {
  const after = read(path, text)
  return Either.isRight(after) && isDeepStrictEqual(after.right.rest, before.rest) && holds(after.right)
    ? Either.right(text)
    : Either.left(malformed(path, "AWR cannot edit this layout without changing other settings.", repair))
}

// Codex gives a server only the variables that are listed, and without these it would use another journal or name.
const forwarded = 'env_vars = ["AWR_JOURNAL", "AWR_MACHINE", "AWR_AGENT", "AWR_WORK"]'

const withServer = (text: string, settings: ReadonlyArray<string>, listsVariables: boolean) => {
  const block = findBlock(text, serverBlock)
  if (!block) return withBlock(text, serverBlock, [serverHeader, ...settings, forwarded])
  const body = settings.reduce(
    (lines, line) => lines.replace(new RegExp(`^${line.split(" ")[0]} = .*`, "m"), () => line),
    listsVariables ? block.body : block.body.replace(/^args = .*/m, `$&${lineEndOf(text)}${forwarded}`)
  )
  return block.head + text.slice(block.head.length).replace(block.body, () => body)
}

/** Settings that were added to AWR's server go with it: without its command they would break the file. */
const withoutServer = (text: string) => {
  const block = findBlock(text, serverBlock)
  if (!block) return text
  const rest = (block.body + block.tail)
    .split(/^(?=[ \t]*\[)/m)
    .map((table) =>
      /^\s*\[mcp_servers\.awr[.\]]/.test(table) ? table.replace(/^[ \t]*[^#\s].*(\r?\n)?/gm, "") : table
    )
  return rejoin(block.head, rest.join(""), lineEndOf(text))
}

/** TOML allows no second table of a name, so where the user has one, a tagged line goes into it. */
const withRoot = (text: string, root: string) => {
  const end = lineEndOf(text)
  const line = `writable_roots = [${quoted(root)}] ${tag}`
  const list = /^[ \t]*(?:sandbox_workspace_write\.)?writable_roots[ \t]*=[ \t]*\[/m
  const header = /^[ \t]*\[sandbox_workspace_write\].*/m
  if (list.test(text)) return text.replace(list, (start) => `${start}${end}  ${quoted(root)}, ${tag}${end}`)
  if (header.test(text)) return text.replace(header, (start) => start + end + line)
  return withBlock(text, sandboxBlock, [sandboxHeader, line])
}

const withoutRoot = (given: string) => {
  const text = given
    .replace(new RegExp(`\\r?\\n  ${string}, ${tag}\\r?\\n`), "")
    .replace(new RegExp(`\\r?\\nwritable_roots = \\[${string}\\] ${tag}`), "")
    .replace(new RegExp(`^(writable_roots = \\[)${string}, *(.*) ${tag}`, "m"), "$1$2")
  const block = findBlock(text, sandboxBlock)
  if (!block) return text
  const rest = block.body + block.tail
  const emptyTable = /^\[sandbox_workspace_write\]\r?\n(?=(?:\s|#.*(?:\r?\n|$))*(?:\[|$))/
  return rejoin(block.head, rest.replace(emptyTable, ""), lineEndOf(text))
}

/** Without `root`, one that an earlier install wrote stays. */
export const codexConfigEdit = ([command = "", ...args]: ReadonlyArray<string>, root: string | undefined): Edit => ({
  holds: root === undefined ? "the MCP server awr" : "the MCP server awr and a writable root",
  add: (path, given) =>
    Either.gen(function* () {
      const before = yield* read(path, given)
      const foreign = before.awr !== undefined && !findBlock(given, serverBlock)
      const settings = [`command = ${quoted(command)}`, `args = [${args.map(quoted).join(", ")}]`]
      const served = foreign ? given : withServer(given, settings, "env_vars" in tableOf(before.awr))
      const text = yield* verified(
        path,
        before,
        root === undefined || before.roots.includes(root) ? served : withRoot(withoutRoot(served), root),
        ({ awr, roots }) =>
          (foreign || isDeepStrictEqual([tableOf(awr)["command"], tableOf(awr)["args"]], [command, args])) &&
          (root === undefined || roots.includes(root)),
        `Write its servers and sandbox settings as tables under headers such as ${sandboxHeader}, then run the command again.`
      )
      return { text, note: foreign ? foreignServer(path) : undefined }
    }),
  remove: (path, text) =>
    Either.flatMap(read(path, text), (before) =>
      verified(
        path,
        before,
        withoutServer(withoutRoot(text)),
        ({ awr }) => awr === undefined || !findBlock(text, serverBlock),
        `Remove ${serverHeader} and the lines marked "# awr" yourself, then run the command again.`
      )
    )
})
