// Whatever comes in, the answer is a result or a diagnostic: never a defect, never a hang.
import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import * as Schema from "effect/Schema"
import * as Effect from "effect/Effect"
import { createContext, Script } from "node:vm"
import { describe, expect, it } from "vitest"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { decodeManifest, projectOf as locateSources } from "../../src/layers/index/manifest.ts"
import { loadAdapter } from "../../src/layers/formats/adapters.ts"
import { patchInPieces } from "../../src/layers/formats/yaml/patch/patch.ts"
import { parametersOf } from "../../src/programs/runtime/parameters.ts"
import { loadCatalog } from "../../src/programs/runtime/catalog.ts"
import * as Facts from "../../src/services/domain/sources/facts.ts"
import { validatePacket } from "../../src/services/domain/handoff/validate.ts"
import { adapterTraits } from "../../src/services/domain/sources/manifest.ts"
import { findCredentials, findSecrets, withholdCredentials } from "../../src/services/domain/secrets/screen.ts"
import { managedFiles } from "../../src/services/domain/setup/managed-files.ts"
import * as samples from "./fuzz-samples.ts"
import { damaged, fragment } from "./mutations.ts"
import { folderWith, orchard } from "./project.ts"

// Only this can interrupt a loop or a pattern that never yields.
const [call, context] = [new Script("step()"), createContext()]
const unlessStuck = (step) => call.runInContext(Object.assign(context, { step }), { timeout: 20_000 })

const expectLine = (line, text) => {
  expect(line).toBeGreaterThanOrEqual(1)
  expect(line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length + 1)
}
const expectDiagnostic = (fault, text) => {
  Schema.validateSync(Facts.Diagnostic)(fault)
  expect(fault.message && fault.repair).not.toBe("")
  // A parser's catch-all must not pass a bug off as the user's mistake.
  expect(fault.message).not.toMatch(/Cannot read prop|is not a function|is not iterable|call stack/)
  if (fault.line !== undefined) expectLine(fault.line, text)
}
const factSchemas = {
  ...{ work: Facts.WorkFact, goals: Facts.GoalFact, plans: Facts.PlanFact },
  ...{ rules: Facts.RuleFact, decisions: Facts.DecisionFact }
}

/** An internal failure is how the CLI reports a defect. */
const expectAnswer = async (project, ...args) => {
  const { stderr, code } = await project.run(...args)
  expect(stderr).not.toMatch(/\[Internal\]|"code":"Internal"/)
  return code
}

export const describeFuzz = ({ seed, texts, commands, stretch }) =>
  describe(`damaged input, seed ${seed}`, { timeout: 0 }, () => {
    const like = (...good) => damaged(good.flat(), stretch)
    const options = (numRuns) => ({ seed, numRuns })
    const check = (input, step) =>
      fc.assert(
        fc.property(input, (value) => void unlessStuck(() => step(value))),
        options(texts)
      )
    const checkCommands = (input, step, times = 1) =>
      fc.assert(fc.asyncProperty(input, step), options(commands * times))

    it.each(Object.keys(loadAdapter))("gives %s facts or a located diagnostic", async (name) => {
      const [read, [path, good]] = [await loadAdapter[name](), samples.sources[name]]
      check(fc.tuple(like(good), fc.constantFrom(...adapterTraits[name].domains)), ([text, domain]) => {
        const result = read({ path, text, domain, options: {} })
        if (Either.isLeft(result)) {
          expectLine(result.left.line, text)
          return expectDiagnostic(result.left, text)
        }
        for (const warning of result.right.warnings) expectDiagnostic(warning, text)
        for (const [kind, schema] of Object.entries(factSchemas)) {
          // As the index stores them.
          const facts = Schema.validateSync(Schema.Array(schema))(JSON.parse(JSON.stringify(result.right[kind])))
          for (const { place } of facts) expectLine(place.start_line, text)
        }
      })
    })

    it("is patched into a ledger that still reads, or refused", async () => {
      const read = await loadAdapter["yaml-ledger-v1"]()
      const words = like("Two words")
      const fields = fc.record(
        {
          status: fc.constant("blocked"),
          title: words,
          blocker: fc.option(words),
          acceptance: fc.array(words, { maxLength: 2 }),
          depends_on: fc.constant(["B"]),
          add_evidence: fc.tuple(words)
        },
        { requiredKeys: [] }
      )
      check(fc.tuple(like(samples.yamlLedgers), fields, fc.boolean()), ([text, fields, append]) => {
        const source = { path: "work.yaml", text, domain: "ledger", options: {} }
        const edit = append
          ? { _tag: "Append", items: [{ key: "NEW", fields }] }
          : { _tag: "Update", key: "CART-2", changes: fields }
        const [before, patched] = [read(source), patchInPieces(source, edit)]
        if (Either.isLeft(patched)) return expectDiagnostic(patched.left, text)
        if (Either.isLeft(before)) return
        const keys = (facts) => Either.getOrThrow(facts).work.map(({ external_key }) => external_key)
        expect(keys(read({ ...source, text: patched.right })).filter((key) => key !== "NEW")).toEqual(keys(before))
      })
    })

    it("gives a manifest or a located diagnostic", () =>
      check(like(samples.manifest), (text) => {
        const decoded = decodeManifest("project.toml", text)
        if (Either.isLeft(decoded)) expectLine(decoded.left.fault.line, text)
        const project = Either.flatMap(decoded, (manifest) => locateSources("/shop", manifest))
        if (Either.isLeft(project)) expectDiagnostic(project.left.fault, text)
      }))

    it.each(["codex", "claude"])(
      "in %s's settings is refused, or takes AWR's entries once and gives them up",
      (host) => {
        const files = managedFiles(host, { awr: ["awr"], mcp: ["awr-mcp"], writableRoot: "/shop/.awr" })
        for (const { path, edit } of files.filter(({ path }) => !path.endsWith(".md"))) {
          check(like(samples.settings[path.split(".").at(-1)]), (text) => {
            const [added, removed] = [edit.add(path, text), edit.remove(path, text, {})]
            if (Either.isLeft(removed)) expectDiagnostic(removed.left.fault, text)
            if (Either.isLeft(added)) return expectDiagnostic(added.left.fault, text)
            const { text: installed, hollows = {} } = added.right
            expect(Either.getOrThrow(edit.add(path, installed)).text).toBe(installed)
            expect(Either.getOrThrow(edit.remove(path, installed, hollows))).not.toMatch(/awr-mcp|awr client|shop/)
          })
        }
      }
    )

    it("is screened for secrets, each with its line", () =>
      check(like(samples.doubtful), (text) => {
        for (const { line } of findSecrets(text)) expectLine(line, text)
        expect(findCredentials(withholdCredentials(text))).toEqual([])
      }))

    it("in a handoff packet is judged by line, resumed and refreshed", async () => {
      const project = await orchard()
      await project.json("start")
      const packets = like((await project.json("handoff", "export", "--risk", "Rain")).packet)
      check(packets, (text) =>
        Object.values(validatePacket(text))
          .flat()
          .forEach(({ line }) => expectLine(line, text))
      )
      await checkCommands(packets, async (text) => {
        project.write("packet.md", text)
        for (const verb of ["resume", "refresh"]) await expectAnswer(project, "handoff", verb, "packet.md")
      })
    })

    it("in any source is indexed and shown, or refused", async () => {
      const project = folderWith()
      const cases = Object.entries(samples.sources).map(([name, [path, good]]) =>
        fc.tuple(fc.constant([name, path]), like(good))
      )
      await checkCommands(fc.oneof(...cases), async ([[name, path], text]) => {
        const entry = `domain = "${adapterTraits[name].domains[0]}"\npath = "${path.split("/")[0]}"\nadapter = "${name}"`
        project.write(".awr/project.toml", `[project]\nname = "shop"\n[[sources]]\nrole = "primary"\n${entry}\n`)
        project.write(path, text)
        for (const command of ["status", "work graph", "handoff export"])
          await expectAnswer(project, ...command.split(" "))
      })
    })

    it("in a hook's payload never blocks the host", async () => {
      const project = (await orchard()).conversation("one")
      await project.json("start")
      const awr_compaction = {
        compaction_id: "c",
        sequence: 1,
        observed_at: 1,
        after_tokens: 9,
        context_window_tokens: 99
      }
      const payloads = ["SessionStart", "UserPromptSubmit", "PreCompact", "PostCompact", "Stop", "SessionEnd"].map(
        (hook_event_name) =>
          JSON.stringify(
            { session_id: "one", cwd: ".", hook_event_name, source: "compact", model: "m", awr_compaction },
            null,
            1
          )
      )
      await checkCommands(
        fc.tuple(like(payloads), fc.constantFrom("codex", "claude", "kimi", "generic")),
        async ([stdin, client]) => {
          expect(await expectAnswer(project.with({ stdin }), "client", "hook", "--client", client)).toBe(0)
        }
      )
    })

    it("on the command line is carried out or refused", async () => {
      const project = (await orchard()).with({ edges: { supervisor: fakeSupervisor() } })
      // One would start Codex, one end the project and one never return. Values hold no way out of its folder.
      const operations = (await Effect.runPromise(loadCatalog)).filter(
        ({ name }) => !/^(handoff transfer|uninstall|board)/.test(name)
      )
      const value = fc
        .oneof(fragment, fc.constantFrom("CART-2", "1", "ada"), like("CART-2"))
        .filter((it) => !/\0|\/|\.\./.test(it))
      const lines = operations.map((operation) => {
        const words = parametersOf(operation).map(({ names: [name], type }) =>
          name === undefined
            ? fc.tuple(value)
            : type === "boolean"
              ? fc.constant([`--${name}`])
              : value.map((it) => [`--${name}=${it}`])
        )
        const given = fc.array(fc.oneof(fc.constantFrom(["--json"], ["--"]), ...words), { maxLength: 5 })
        return given.map((more) => [...operation.name.split(" "), ...more.flat()])
      })
      await checkCommands(fc.oneof(...lines), async (args) => void (await expectAnswer(project, ...args)), 8)
    })
  })
