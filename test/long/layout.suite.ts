// The guards of the layout, each tried on code that it must refuse and on the nearest code that it must accept.
import { ESLint } from "eslint"
import { join } from "node:path"
import ts from "typescript"
import { beforeAll, describe, expect, it } from "vitest"
import { repository } from "../support/project.ts"

describe("the compiler", () => {
  const prelude = `
    import * as Effect from "effect/Effect"
    import type { Journal } from "./services/Journal.ts"
    import type { Services } from "./services/Services.ts"
    import type { SessionId, WorkKey } from "./services/domain/ids.ts"
    import { CallerEventType } from "./services/domain/journal/events.ts"
    declare const journal: Journal["Type"]
    declare const session: SessionId
    declare const work: WorkKey
    declare const text: string
    declare const call: (action: Effect.Effect<unknown, unknown, Services>) => void
    export {}
  `
  const recording = (type) => `journal.record({ event_type: ${type}, summary: "" })`
  const writes = {
    record: recording('"work.edited"'),
    keepReceipt: 'journal.keepReceipt({ key: "", content: "", result: null, proposal_id: null })',
    beat: 'journal.beat("", "")'
  }
  const cases = [
    ...Object.entries(writes).map(([name, write]) => ({
      title: `journal.${name} outside a transaction`,
      refused: `call(${write})`,
      accepted: `call(journal.transact(${write}))`,
      complaint: /Type 'Transaction' is not assignable to type 'Services'/
    })),
    {
      title: "a write after its transaction has ended",
      refused: `call(Effect.zipRight(journal.transact(Effect.void), ${writes.record}))`,
      accepted: `call(journal.transact(Effect.zipRight(Effect.void, ${writes.record})))`,
      complaint: /Type 'Transaction' is not assignable to type 'Services'/
    },
    {
      title: "a SessionId for a WorkKey",
      refused: 'journal.list("claim", { work: session })',
      accepted: 'journal.list("claim", { work, session })',
      complaint: /Brand<"SessionId">' is not assignable to type .*Brand<"WorkKey">/
    },
    {
      title: "plain text for a WorkKey",
      refused: "journal.events({ work: text })",
      accepted: "journal.events({ work })",
      complaint: /'string' is not assignable to type .*Brand<"WorkKey">/
    },
    {
      title: "recording an unknown event type",
      refused: recording('"work.vanished"'),
      accepted: `${recording('"work.completed"')}; journal.events({ type: "work.vanished" })`,
      complaint: /'"work.vanished"' is not assignable to type .*OwnEventType/
    },
    {
      title: "recording a caller's event type unchecked",
      refused: recording("text"),
      accepted: recording("text as CallerEventType"),
      complaint: /'string' is not assignable to type .*OwnEventType/
    }
  ]

  // One program holds every snippet, as a file that seems to lie in src/.
  const snippets = cases.flatMap(({ refused, accepted }) => [refused, accepted])
  const paths = snippets.map((_, at) => join(repository, `src/snippet-${at}.ts`))
  let program
  beforeAll(() => {
    const { config } = ts.readConfigFile(join(repository, "tsconfig.json"), ts.sys.readFile)
    const { options } = ts.parseJsonConfigFileContent(config, ts.sys, repository)
    const host = ts.createCompilerHost(options)
    host.readFile = (path) => (paths.includes(path) ? prelude + snippets[paths.indexOf(path)] : ts.sys.readFile(path))
    program = ts.createProgram(paths, options, host)
  }, 60_000)

  const complaintsAbout = (snippet) => {
    const file = program.getSourceFile(paths[snippets.indexOf(snippet)])
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(({ messageText }) =>
      ts.flattenDiagnosticMessageText(messageText, "\n")
    )
  }

  it.each(cases)("refuses $title", ({ refused, accepted, complaint }) => {
    expect(complaintsAbout(refused)).toEqual([expect.stringMatching(complaint)])
    expect(complaintsAbout(accepted)).toEqual([])
  })
})

describe("ESLint", () => {
  const eslint = new ESLint({ cwd: repository })
  const complaintsAbout = async ([path, code]) => {
    const [{ messages }] = await eslint.lintText(code, { filePath: join(repository, "src", path) })
    return messages.map(({ message }) => message)
  }
  const expectRefusal = async (complaint, refused, accepted) => {
    expect(await complaintsAbout(refused)).toEqual([expect.stringContaining(complaint)])
    expect(await complaintsAbout(accepted)).toEqual([])
  }
  const command = "programs/commands/save/index.ts"
  const core = "programs/core/sessions/stop.ts"
  const view = "programs/views/sessions.ts"
  const layer = "layers/Live.ts"

  const importing = (from, name = "it") => `import { ${name} } from "${from}"\nexport const used = ${name}`
  const loading = (from) => `export const used = () => import("${from}")`
  const calling = (method) => `export const used = (journal) => journal.${method}()`
  const destructuring = "export const used = ({ record }) => record()"

  const otherCommand = "A command imports no other command"
  const inwards = "Within programs, imports point one way"
  const onlyCore = "Only programs/core writes to the journal"
  const noFixtures = "Production code imports nothing from fixtures/"

  it.each([
    ...[
      ["an import", importing],
      ["a dynamic import", loading]
    ].flatMap(([kind, code]) => [
      [`${kind} between commands`, otherCommand, [command, code("../stop/index.ts")], [command, code("./render.ts")]],
      [
        `${kind} between commands, by way of their parent`,
        otherCommand,
        [command, code("../../commands/stop/index.ts")],
        [command, code("../../core/sessions/stop.ts")]
      ],
      [
        `${kind} from core to a command`,
        inwards,
        [core, code("../../commands/stop/index.ts")],
        [core, code("../project/lookup.ts")]
      ],
      [
        `${kind} from a view to a command`,
        inwards,
        [view, code("../commands/stop/index.ts")],
        [view, code("../core/project/lookup.ts")]
      ]
    ]),
    ...["record", "transact", "keepReceipt", "beat"].map((method) => [
      `journal.${method} in a command`,
      onlyCore,
      [command, calling(method)],
      [core, calling(method)]
    ]),
    ["a journal write in a view, but no read", onlyCore, [view, calling("record")], [view, calling("list")]],
    ["a destructured journal write in a command", onlyCore, [command, destructuring], [core, destructuring]],
    ...["commit", "commitToLedger"].map((name) => [
      `${name} in a command`,
      onlyCore,
      [command, importing("../../core/writes/commit.ts", name)],
      [core, importing("../writes/commit.ts", name)]
    ])
  ])("refuses %s", (_, ...rest) => expectRefusal(...rest))

  describe.each([
    [command, "../../../../fixtures/a.json"],
    [core, "../../../../fixtures/a.json"],
    [layer, "../../fixtures/a.json"],
    ["services/Journal.ts", "../../fixtures/a.json"],
    ["main/awr.ts", "../../fixtures/a.json"]
  ])("in %s", (path, fixture) => {
    const refuses = (code) => () => expectRefusal(noFixtures, [path, code(fixture)], [path, code("./a.json")])
    it("refuses an import of a fixture", refuses(importing))
    it("refuses a dynamic import of a fixture", refuses(loading))
  })
})
