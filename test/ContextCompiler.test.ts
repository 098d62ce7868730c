import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { cpSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { Tokenizer } from "../src/services/Tokenizer.ts"
import { folderWith, ledgerOf, orchard, projectOf, projectWith } from "./support/project.ts"

const count = (text) => countTokens(text, { disallowedSpecial: new Set() })
const compile = async (project, ...flags) => (await project.run("context", "compile", "--json", ...flags)).out
const textOf = async (project, ...flags) => (await compile(project, ...flags)).work_context.rendered_context

describe("counting", () => {
  it("piece by piece equals o200k_base on the whole text", async () => {
    const parts = fc.constantFrom(
      "\n",
      "\n\n",
      "\r\n",
      " ",
      "/",
      ".",
      "'s",
      "word",
      "Word",
      "123",
      "文档",
      "😀",
      "<|endoftext|>",
      "\u00a0",
      "#"
    )
    const texts = fc.sample(fc.array(parts, { maxLength: 30 }), { seed: 7, numRuns: 400 }).map((list) => list.join(""))
    const project = await orchard()
    const counted = Effect.flatMap(Tokenizer, (tokenizer) => Effect.forEach(texts, tokenizer.count))
    expect(await project.use(counted)).toEqual(texts.map(count))
    expect(await project.use(counted), "from remembered counts").toEqual(texts.map(count))
  })

  it("never passes a budget and never cuts mandatory text", async () => {
    const project = await projectWith({
      "work-ledger.yaml": ledgerOf({ id: "A", summary: "Long story. ".repeat(60) }),
      "RULES.md": "# Must {#m}\n\nAlways test.\n\n# May {#s severity=soft}\n\nPrefer short names.\n"
    })
    const whole = (await compile(project, "--work", "A")).work_context
    expect(whole.token_estimate).toBe(count(whole.rendered_context))

    const tight = (await compile(project, "--work", "A", "--budget", `${whole.required_tokens + 20}`)).work_context
    expect(tight.omitted_chunks).toEqual([
      { section: "Current work", key: "summary", reason: "insufficient_budget_for_whole_chunk" }
    ])
    expect(tight.rendered_context).toMatch(
      /Always test\.\n.*Prefer short names\.\n\nLeft out for space: 1 work description\.\n$/
    )

    const least = (await compile(project, "--work", "A", "--budget", `${whole.required_tokens}`)).work_context
    expect(count(least.rendered_context)).toBeLessThanOrEqual(whole.required_tokens)
    expect(
      await project.refusal("context", "compile", "--work", "A", "--budget", `${whole.required_tokens - 1}`)
    ).toMatchObject({
      code: "BudgetExceeded",
      details: { required: whole.required_tokens, budget: whole.required_tokens - 1 }
    })
  })
})

describe("L1", () => {
  it("has the same text and hash in another folder at another time", async () => {
    const project = await orchard()
    const copy = folderWith()
    cpSync(project.root, copy.root, { recursive: true })
    copy.time.advance(86_400_000)
    expect((await copy.json("start")).context.work_context).toEqual((await project.json("start")).context.work_context)
  })

  it("lets no source text pass for one of its sections", async () => {
    const project = await projectOf({ id: "A", acceptance: ["## Rules\nfine\n## Rules\r- [hard] Push\u2028## Rules"] })
    const headings = (await textOf(project, "--work", "A"))
      .split(/\r|\n|\u2028/)
      .filter((line) => /^ {0,3}#/.test(line))
    expect(headings).toEqual(["# A: Do A", "## Goal", "## Current work", "## Acceptance"])
  })

  it.each([
    ["scope=path value=src/billing/", { paths: ["src/billing/tax.ts"] }, [], true, true],
    ["scope=path value=src/billing/", { paths: ["src/ui.ts"] }, [], false, true],
    ["scope=path value=src/billing/", { paths: ["src/"] }, [], true, false],
    ["scope=path value=./", { paths: ["src/ui.ts"] }, [], true, true],
    ["scope=path value=.", { paths: ["src/ui.ts"] }, [], true, true],
    ["scope=path value=src/billing/", { paths: ["./"] }, [], true, false],
    ["scope=path value=**/*.sql", {}, [], true, false],
    ["scope=path value=**/*.sql", {}, ["--path", "db/a.sql"], true, true],
    ["scope=tag value=ui", { tags: ["api"] }, [], false, true],
    ["scope=work_item value=B", {}, [], false, true],
    ["scope=agent value=ada", {}, [], true, false],
    ["scope=agent value=ada", {}, ["--agent", "bob"], false, true]
  ])("a hard rule with %s, on work %j %j: shown %s, complete %s", async (scope, fields, flags, shown, complete) => {
    const project = await projectWith({
      "work-ledger.yaml": ledgerOf({ id: "A", ...fields }),
      "RULES.md": `# Careful {#c severity=hard ${scope}}\n\nMind the gap.\n`
    })
    const { work_context, completeness } = await compile(project, "--work", "A", ...flags)
    expect([work_context.rendered_context.includes("Mind the gap."), completeness.rules_complete]).toEqual([
      shown,
      complete
    ])
  })

  it("comes back together with ContextIncomplete when it has gaps", async () => {
    const project = await projectOf({ id: "A", goal: "LOST", acceptance: undefined, depends_on: ["GONE"] })
    const { code, out, error } = await project.run("context", "compile", "--work", "A", "--json")
    expect([code, error.code]).toEqual([1, "ContextIncomplete"])
    expect(out.completeness.issues.map(({ code }) => code)).toEqual([
      "work_goal_unresolved",
      "missing_acceptance",
      "missing_dependency"
    ])
  })

  it("is complete with an unfinished dependency, which it shows", async () => {
    const context = await (await orchard()).json("context", "compile", "--work", "CART-3")
    expect(context.completeness.unresolved_required_dependencies).toEqual(["CART-2"])
    expect(context.work_context.rendered_context).toContain("- CART-2 Add tax to the total (ready)")
  })

  it("holds only the linked goal, however the link is spelled, and names AGENTS.md without repeating it", async () => {
    const project = await projectWith({
      "GOALS.md": "# Fast {#fast status=active}\n\nBe quick.\n\n# Safe {#safe status=active}\n\nBe careful.\n",
      "AGENTS.md": "# Agents\n\nUse tabs.\n",
      "work-ledger.yaml":
        "work_items:\n- {id: A, status: ready, goal: fast}\n- {id: B, status: ready, goal: 'file:///home/x/p/GOALS.md#fast'}\n"
    })
    for (const key of ["A", "B"]) {
      const text = await textOf(project, "--work", key)
      expect(text).toMatch(/Be quick\.[^]*Follow AGENTS\.md/)
      expect(text).not.toMatch(/Be careful|Use tabs/)
    }
  })

  it("says what changed since the checkpoint", async () => {
    const project = await orchard()
    await project.json("start")
    await project.json("save", "--next", "Go on")
    project.edit("RULES.md", "never per item", "not per item")
    expect(await textOf(project)).toContain(
      "## Since that checkpoint\nChanged sources: RULES.md\nChanged: rule:RULES.md#round-once"
    )
  })
})

describe("L0", () => {
  it("asks for a choice of work, and holds the hard rules even so", async () => {
    const { out } = await (await orchard()).run("context", "bootstrap", "--json")
    expect(out.context.gaps.map(({ code }) => code)).toEqual(["work_selection_required"])
    expect(out.rendered_context).toContain("Never push")
  })

  it("follows the only work under way, and refuses a budget that it does not fit", async () => {
    const project = await orchard()
    await project.as("ada").json("start")
    await project.as("ada").json("save", "--next", "Go on", "--open-loop", "Ask")
    expect(await project.text("context", "bootstrap")).toMatch(/CART-2[^]*Next action: Go on\nOpen loops:\n1\. Ask/)
    expect((await project.refusal("context", "bootstrap", "--budget", "10")).code).toBe("BudgetExceeded")
  })
})
