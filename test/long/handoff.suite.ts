import * as fc from "effect/FastCheck"
import { randomBytes } from "node:crypto"
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { sensitiveStep } from "../../src/services/domain/handoff/danger.ts"
import { whenToAsk } from "../../src/services/domain/handoff/timing.ts"
import { validatePacket } from "../../src/services/domain/handoff/validate.ts"
import { folderWith, ledgerOf, orchard, projectWith } from "../support/project.ts"

const madeUpToken = () => `ghp_${randomBytes(18).toString("hex")}`
const exportTo = ["handoff", "export", "--out", "HANDOFF.md"]

const underWay = async () => {
  const project = (await orchard()).with({ edges: { supervisor: fakeSupervisor() } })
  for (const words of [
    ["init", "--initial-branch=main"],
    ["add", "-A"],
    ["commit", "-m", "Begin"]
  ])
    project.git(...words)
  await project.json("start")
  await project.json(
    "save",
    "--did",
    "Wrote the test; it passes",
    "--next",
    "Apply the rate",
    "--open-loop",
    "Check the rounding"
  )
  await project.json("verify", "--", "npm", "test")
  return project
}

describe("an exported packet", () => {
  it("holds the facts, each as sure as its evidence", async () => {
    const { packet, errors } = await (await underWay()).json("handoff", "export")
    expect(errors).toEqual([])
    for (const line of [
      "- Intent: CHECKPOINT\n- Status: NOT-REQUESTED",
      "- Customers pay the right amount (active). Done when: The total at checkout matches the receipt",
      "| checkout Customers pay the right amount | The total at checkout matches the receipt | ACTIVE | none | 1/3 declared, 0 verified; work-ledger.yaml:3 |",
      "- Status: PENDING\n- Candidate: [REPORTED] CART-2",
      "- Leave Git to the owner: Never push, and never rewrite history.",
      "- Sources: RULES.md",
      "- [REPORTED] Implemented: Wrote the test; it passes",
      "- [CONFIRMED] Tested: `npm test` succeeded",
      "- [UNKNOWN] Reviewed:",
      "- [UNKNOWN] Deployed:",
      "| work-ledger.yaml | uncommitted |",
      "1. **NON-BLOCKING:** Open loop: Check the rounding"
    ]) {
      expect(packet).toContain(line)
    }
  })

  it("marks a next action that needs confirmation as pending, and follows the project's language", async () => {
    const project = await projectWith({ "台账.md": "# 第一阶段\n\n- [ ] 完成文档检索功能\n- [ ] 编写使用说明\n" })
    await project.json("start")
    await project.json("save", "--next", "执行 git push")
    const { packet, errors } = await project.json("handoff", "export")
    expect(errors).toEqual([])
    expect(packet).toMatch(
      /action: \[INFERRED\] 执行 git push\n- Status: PENDING[^]*1\. .*`接下来最重要的工作是什么？`/
    )
  })

  it("names the instructions above a changed file, and the last validation even of other work", async () => {
    const project = await underWay()
    project.write("src/AGENTS.md", "Ask first")
    project.write("docs/AGENTS.md", "Be brief")
    project.write("src/tax/rate.js", "7")
    project.git("add", "src", "docs")
    project.git("commit", "-m", "Instruct")
    project.write("src/tax/rate.js", "8")
    await project.json("start", "--new", "Other work")
    const { packet } = await project.json("handoff", "export")
    expect(packet).toContain("- Sources: src/AGENTS.md, RULES.md")
    expect(packet).toMatch(/\[UNKNOWN\] Tested[^]*## Validation\n\n- `npm test`: succeeded \(CART-2, /)
  })

  it("names the instructions above the work's own paths, and every dependency of a milestone", async () => {
    const earlier = ["M1", "M2", "M3", "M4"]
    const last = { id: "A", milestone: "M5", paths: ["src/tax"], depends_on: earlier.map((name) => `${name}-1`) }
    const ledger = ledgerOf(...earlier.map((name) => ({ id: `${name}-1`, milestone: name, status: "done" })), last)
    const project = await projectWith({ "work-ledger.yaml": ledger, "src/tax/AGENTS.md": "Ask first" })
    await project.json("start", "A")
    expect((await project.json("handoff", "export")).packet).toMatch(
      /\| M1, M2, M3, M4 \|[^]*- Sources: src\/tax\/AGENTS\.md/
    )
  })

  it.each([
    ["Alter the orders schema", true],
    ["Install typescript globally", true],
    ["Change the sharing of the folder", true],
    ["Rework the public API", true],
    ["修改表结构", true],
    ["Install the hook, then add a test", false]
  ])("knows whether %j needs confirmation", (action, needed) => expect(sensitiveStep.test(action)).toBe(needed))

  it("validates whatever the sources and the journal say", async () => {
    const pieces = [
      "\n",
      "\n## Objective\n",
      "|",
      "\\",
      "```",
      "<!--",
      "- Status: DONE",
      "rm -rf /",
      "git push",
      "none",
      "**BLOCKER:**",
      "[WRONG]",
      "文档",
      "text ",
      madeUpToken()
    ]
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => `${parts.join("")}x`)
    const item = fc.record({
      title: text,
      milestone: fc.option(text),
      blocker: fc.option(text),
      status: fc.constantFrom("ready", "done", "blocked", "odd")
    })
    const cases = fc.record({
      goal: text,
      items: fc.array(item, { maxLength: 4 }),
      said: text,
      language: fc.constantFrom("en", "zh")
    })
    const project = await orchard()
    await project.json("start")
    for (const { goal, items, said, language } of fc.sample(cases, { seed: 11, numRuns: 40 })) {
      const work_items = items.map((fields, at) => ({ id: `CART-${at + 2}`, ...fields }))
      project.write(
        "work-ledger.yaml",
        JSON.stringify({ goals: [{ id: "G", title: goal, status: "active", summary: said }], work_items })
      )
      await project.run("save", "--next", said, "--did", goal, "--ask", said)
      const { out, error } = await project.run(
        "--json",
        "handoff",
        "export",
        "--language",
        language,
        "--note",
        goal.replace(/ghp_/g, "")
      )
      expect([out?.errors, error], out?.packet).toEqual([[], undefined])
    }
  })
})

describe("refresh", () => {
  it("renews the facts, keeps what was added, and carries no consent forward", async () => {
    const project = await underWay()
    await project.json(...exportTo, "--note", "The printer is broken", "--planned-action", "Rotate the keys")
    project.edit("HANDOFF.md", "Previous task title: unknown", "Previous task title: Tax work")
    project.edit(
      "HANDOFF.md",
      "Check the rounding\n",
      "Check the rounding\n2. **BLOCKER:** No accountant\n   until Monday\n"
    )
    project.edit("HANDOFF.md", "## Changes", "## My notes\n\nSome prose.\n\nMore prose.\n\n## Changes")
    project.edit("HANDOFF.md", "CHECKPOINT\n- Status: NOT-REQUESTED", "NEW-TASK\n- Status: USER-CONFIRMED")
    await project.json("save", "--next", "Print it", "--close-loop", "1")

    const { packet } = await project.json("handoff", "refresh", "HANDOFF.md")
    for (const kept of [
      "title: Tax work",
      "- [REPORTED] The printer is broken",
      "action: Rotate the keys\n- Status: PENDING",
      "1. **BLOCKER:** No accountant\n   until Monday",
      "## My notes\n\nSome prose.\n\nMore prose.",
      "Saved next action: Print it",
      "NOT-REQUESTED"
    ]) {
      expect(packet).toContain(kept)
    }
    expect(packet).not.toMatch(/Apply the rate|Check the rounding|NEW-TASK/)
    expect((await project.json("handoff", "refresh", "HANDOFF.md")).packet).toBe(project.read("HANDOFF.md"))
    expect(project.read("HANDOFF.md")).toBe(packet)
  })

  it("loses no planned action, and keeps each pending", async () => {
    const project = await underWay()
    const refresh = async (...flags) => (await project.json("handoff", "refresh", "HANDOFF.md", ...flags)).packet
    await project.json("save", "--next", "Deploy it")
    await project.json(...exportTo, "--planned-action", "Rotate the keys")
    await project.json("save", "--next", "Print it")
    const planned = "action: [INFERRED] Deploy it; Rotate the keys"
    expect(await refresh()).toContain(`${planned}\n- Status: PENDING`)
    project.edit("HANDOFF.md", "keys\n- Status: PENDING", "keys\n- Status: APPROVED")
    expect(await refresh("--planned-action", "Pay the bill")).toContain(`${planned}; Pay the bill\n- Status: PENDING`)
    expect(await refresh("--planned-action", "Pay the bill")).toContain(`${planned}; Pay the bill\n- Status: PENDING`)
  })

  it("makes an action pending again when AWR itself finds it", async () => {
    const project = await underWay()
    await project.json("save", "--next", "Deploy it")
    await project.json(...exportTo)
    project.edit("HANDOFF.md", "Deploy it\n- Status: PENDING", "Deploy it\n- Status: APPROVED")
    expect((await project.json("handoff", "refresh", "HANDOFF.md")).packet).toContain("Deploy it\n- Status: PENDING")
  })

  it("keeps a title only for the conversation that it belongs to", async () => {
    const project = await orchard()
    const refreshedIn = async (id) => (await project.conversation(id).json("handoff", "refresh", "HANDOFF.md")).packet
    await project.conversation("one").json(...exportTo, "--title", "Tax work")
    expect(await refreshedIn("one")).toContain("Previous task: one\nPrevious task title: Tax work")
    expect(await refreshedIn("two")).toContain("Previous task: two\nPrevious task title: unknown")
  })

  it("marks the user's focus with its done condition, until the next refresh or a transfer", async () => {
    const project = await projectWith({ "work-ledger.yaml": ledgerOf({ id: "A" }, { id: "B" }) })
    await project.json(...exportTo)
    const { packet } = await project.json("handoff", "refresh", "HANDOFF.md", "--focus", "B")
    expect(packet).toMatch(/- Status: USER-CONFIRMED\n- Focus: B Do B .*\n- Done condition: B works\n/)
    expect(packet).toContain("1. Take the work that the user chose: `awr start B`.")
    const { prompt } = await project.json("handoff", "transfer", "HANDOFF.md", "--client", "claude", "--user-confirmed")
    const later = await project.json("handoff", "refresh", "HANDOFF.md")
    for (const text of [prompt, later.packet]) {
      expect(text).toContain("## Focus confirmation\n\n- Status: PENDING")
      expect(text).not.toMatch(/Done condition|the user chose/)
    }
  })

  it("and export overwrite no other document", async () => {
    const project = await orchard()
    const rules = project.read("RULES.md")
    expect((await project.refusal("handoff", "refresh", "RULES.md")).code).toBe("RuleViolation")
    expect((await project.refusal("handoff", "export", "--out", "RULES.md")).code).toBe("SourceConflict")
    expect(project.read("RULES.md")).toBe(rules)
  })
})

describe("validation", () => {
  const confirmedFocus = "- Status: USER-CONFIRMED\n- Focus: Tax\n- Done condition: It passes\n- Candidate"

  it("has a packet for each error rule that fails on it alone, at its line", async () => {
    const { packet } = await (await underWay()).json("handoff", "export")
    for (const [rule, onLine, ...edits] of [
      ["missing_title", "# Handoff", ["# Project Handoff", "# Handoff"]],
      ["missing_field", "# Project", [/Workspace: .*\n/, ""]],
      ["missing_section", "## Current state", ["## Decisions", "### Decisions"]],
      ["repeated_section", "## Objective", ["## Changes", "## Objective\n\nAgain\n\n## Changes"]],
      ["empty_section", "## Validation", [/(## Validation\n\n).*/, "$1"]],
      ["invalid_value", "- Intent", ["CHECKPOINT", "LATER"]],
      ["invalid_value", "| checkout", ["| ACTIVE |", "| NEARLY |"]],
      ["invalid_value", "- [SURE]", ["[UNKNOWN] Reviewed", "[SURE] Reviewed"]],
      ["invalid_table", "| Milestone", ["| Outcome |", "| Result |"]],
      ["unconfirmed_migration", "- Status: NOT-REQUESTED", ["CHECKPOINT", "NEW-TASK"]],
      [
        "premature_focus",
        "- Status: USER-CONFIRMED",
        ["CHECKPOINT\n- Status: NOT-REQUESTED", "NEW-TASK\n- Status: USER-CONFIRMED"],
        ["- Status: PENDING\n- Candidate", confirmedFocus]
      ],
      ["focus_question", "1. Start coding", [/1\. Give a short.*/, "1. Start coding"]],
      ["unapproved_action", "- Status: NOT-REQUIRED", ["action: none", "action: git push"]],
      ["destructive_prompt", "First rm", ["Use $awr", "First rm -rf build. Use $$awr"]],
      ["credential", "- Round once", ["Round money", `Use ${madeUpToken()} to round money`]]
    ]) {
      const spoiled = edits.reduce((text, [from, to]) => text.replace(from, to), packet)
      const found = validatePacket(spoiled).errors.map((error) => [
        error.rule,
        spoiled.split("\n")[error.line - 1].slice(0, onLine.length)
      ])
      expect(found).toEqual([[rule, onLine]])
    }
  })

  it("needs no project, reads CRLF, keeps warnings apart and never shows a credential", async () => {
    const { packet } = await (await orchard()).json("handoff", "export")
    const token = madeUpToken()
    const folder = folderWith({
      "good.md": `\uFEFF${packet.replaceAll("\n", "\r\n")}`,
      "bad.md": `${packet}${token}\n`
    })
    expect(await folder.text("handoff", "validate", "good.md")).toMatch(
      /^good\.md:1: warning: It has \d+ words.*\nPASS: 0 errors, 1 warning\(s\)\n$/
    )
    for (const verb of ["validate", "resume"]) {
      const { code, stdout, stderr } = await folder.run("handoff", verb, "bad.md")
      expect([code, stderr.includes("github_token"), `${stdout}${stderr}`.includes(token.slice(4))]).toEqual([
        1,
        true,
        false
      ])
    }
    expect(readdirSync(folder.root)).toEqual(["bad.md", "good.md"])
  })
})

describe("a packet as Markdown", () => {
  const errorsAfter = (packet, from, to) => {
    expect(packet).toMatch(from)
    const edited = packet.replace(from, to)
    return validatePacket(edited).errors.map(({ rule, line }) => [rule, edited.split(/\r?\n/)[line - 1]])
  }

  it.each(["\n", "\r\n"])("has no heading or field in code or in a comment, with %j", async (ending) => {
    const { packet } = await (await orchard()).json("handoff", "export")
    const after = (from, to) => errorsAfter(packet.replaceAll("\n", ending), from, to.replaceAll("\n", ending))
    const quoted = "## Objective\n- Intent: LATER"
    for (const block of [
      `\`\`\`\n${quoted}\n\`\`\``,
      `~~~~\n~~~\n${quoted}\n~~~~`,
      `<!--\n${quoted}\n-->`,
      "See <!--\nIntent: LATER\n-->"
    ])
      expect(after("- Intent:", `${block}\n\n- Intent:`)).toEqual([])
    expect(after("- Intent: CHECKPOINT", "<!--\n- Intent: CHECKPOINT\n-->")).toEqual([
      ["missing_field", "## Migration gate"]
    ])
    expect(after("- Intent: CHECKPOINT", "- Intent: <!-- not LATER --> CHECKPOINT")).toEqual([])
    expect(after("## Decisions", "<!--\n## Decisions\n-->")).toEqual([["missing_section", "## Current state"]])
    expect(after("Use $awr", "<!--\nrm -rf build\n-->\nUse $$awr")).toEqual([["destructive_prompt", "rm -rf build"]])
  })

  it("may underline its headings, and rule off its header", async () => {
    const project = await orchard()
    const { packet } = await project.json(...exportTo)
    const underlined = packet
      .replace(/^# (.*)/, "$1\n===")
      .replace(/^## (.*)/gm, "$1\n---")
      .replace(/^Revision.*/m, "$&\n---")
    expect(errorsAfter(underlined, "CHECKPOINT", "LATER")).toEqual([["invalid_value", "- Intent: LATER"]])
    project.write("HANDOFF.md", underlined)
    const refreshed = await project.json("handoff", "refresh", "HANDOFF.md")
    expect(refreshed.packet.match(/Project Handoff|===|^.*Objective\n.*/gm)).toEqual([
      "Project Handoff",
      "Objective\n---"
    ])
    const { prompt } = await project.json("handoff", "transfer", "HANDOFF.md", "--client", "claude", "--user-confirmed")
    expect(prompt).toMatch(/^Use \$awr-handoff.*\n\n# Project Handoff/)
    expect(prompt).not.toMatch(/Bootstrap prompt|awr-lines/)
  })

  it("keeps an escaped pipe in its cell, and names a row that is in no table", async () => {
    const project = await projectWith({ "work-ledger.yaml": ledgerOf({ id: "A", milestone: "In || out" }) })
    const { packet } = await project.json(...exportTo)
    project.edit("HANDOFF.md", "\n\n## Focus", "\nLater | Run `a \\| b` twice | DEFERRED | none | none\n\n## Focus")
    expect((await project.json("handoff", "resume", "HANDOFF.md")).milestones).toMatchObject([
      { name: "In || out" },
      { name: "Later", outcome: "Run `a | b` twice", state: "DEFERRED" }
    ])
    const row = "| Later | Soon | DEFERRED | none | none |"
    expect(errorsAfter(packet, "## Focus", `${row}\n\n## Focus`)).toEqual([["invalid_table", row]])
  })

  it.each(["\n", "\r\n"])("is refreshed with every added line byte for byte, with %j", async (ending) => {
    const project = await underWay()
    const { packet } = await project.json(...exportTo)
    const added = {
      "Current state": "```\n- Status: DONE\n# Project Handoff: quoted\n<!-- awr-lines:abcdef -->\n```",
      Decisions:
        "A hard break  \n\tand a tab\t\n\n<!--\n## Changes\n- [UNKNOWN] Reviewed: AWR has no record of a review.\n-->",
      Validation: "| Mine | Change | State |\n|---|---|---|\n| a \\| b | c | d |",
      "Next actions": "Steps:\n\n```\n7. **BLOCKER:** only quoted\n```",
      "Bootstrap prompt": "My notes\n--------\n\n*  spaced   out *"
    }
    const edited = Object.entries(added).reduce(
      (text, [before, block]) => text.replace(`## ${before}`, `${block}\n\n$&`),
      packet
    )
    project.write("HANDOFF.md", edited.replaceAll("\n", ending))
    await project.json("handoff", "refresh", "HANDOFF.md")
    expect(project.read("HANDOFF.md")).toBe(edited.replaceAll("\n", ending))
    await project.json("save", "--next", "Print it")
    const refreshed = (await project.json("handoff", "refresh", "HANDOFF.md")).packet
    for (const block of Object.values(added)) expect(refreshed).toContain(`\n${block}\n`.replaceAll("\n", ending))
    expect(refreshed).not.toContain("Apply the rate")
  })

  it("is judged however deeply it nests", () =>
    expect(validatePacket(`${">".repeat(10_000)} x`).errors[0].rule).toBe("missing_title"))
})

describe("resume", () => {
  it("shows the objective, the milestones and the drift, ends with the question, and changes nothing", async () => {
    const project = await underWay()
    await project.json(...exportTo)
    expect(await project.text("handoff", "resume", "HANDOFF.md")).toMatch(
      /> - Customers pay[^]*> - Round once[^]*> ACTIVE {2}checkout[^]*Nothing has drifted/
    )

    project.edit("RULES.md", "never per item", "or per item")
    project.git("commit", "-am", "Loosen")
    const state = () =>
      ["journal.db", "index.db"].map((name) => readFileSync(join(project.root, ".awr", name)).toString("base64"))
    const before = state()
    const text = await project.text("handoff", "resume", "HANDOFF.md")
    expect(text).toMatch(
      /Drift in Revision[^]*Drift in Constraints\n {2}> was: .*never per item.\n {4}now: .*or per item/
    )
    expect(text).toMatch(/\n\nWhat is the most important work to do next\?\n$/)
    expect(state()).toEqual(before)
  })

  it("shows a focus that the user chose, and compares that item rather than the last one", async () => {
    const project = await underWay()
    await project.json(...exportTo)
    await project.json("handoff", "refresh", "HANDOFF.md", "--focus", "CART-3")
    expect(await project.text("handoff", "resume", "HANDOFF.md")).toMatch(
      /Focus\n {2}> CART-3 .*\n {2}> Done when: The receipt[^]*Nothing has drifted[^]*the user chose this focus/
    )
  })
})

describe("when to ask", () => {
  const refused = (compactions, context_percent = null) => ({ refusal: { compactions, context_percent } })

  it.each([
    [{ compactions: 1, context_percent: 90, cycles: 99 }, "no"],
    [{ compactions: 2 }, "at_boundary"],
    [{ compactions: 2, at_boundary: true }, "now"],
    [{ compactions: 3 }, "now"],
    [{ compactions: 0, overrides: ["risky_phase"] }, "now"],
    [{ compactions: 2, ...refused(2), at_boundary: true }, "no"],
    [{ compactions: 2, ...refused(2), context_percent: 85 }, "now"],
    [{ compactions: 2, ...refused(2), overrides: ["contradiction"] }, "now"],
    [{ compactions: 3, ...refused(2) }, "now"],
    [{ compactions: 3, ...refused(3) }, "no"],
    [{ compactions: 2, ...refused(0) }, "at_boundary"],
    [{ context_percent: 74, cycles: 99 }, "no"],
    [{ context_percent: 75 }, "now"],
    [{ context_percent: 84, ...refused(null, 75) }, "no"],
    [{ context_percent: 85, ...refused(null, 75) }, "now"],
    [{ context_percent: 90, ...refused(null, 86) }, "no"],
    [{ cycles: 29 }, "no"],
    [{ cycles: 30 }, "at_boundary"],
    [{ long_phase: true }, "at_boundary"]
  ])("%j: %s", (signals, ask) => expect(whenToAsk({ compactions: null, refusal: null, ...signals }).ask).toBe(ask))

  it("invents no count for a conversation whose hooks never fired", async () => {
    const project = (await orchard()).conversation("one")
    expect(await project.json("handoff", "check", "--context-percent", "80")).toMatchObject({
      compactions: null,
      ask: "now"
    })
    await project.json("handoff", "decline", "--context-percent", "80")
    expect((await project.json("handoff", "check", "--context-percent", "82")).ask).toBe("no")
  })
})

describe("transfer", () => {
  it("does nothing without consent, and prints a prompt for other hosts", async () => {
    const project = await projectWith({ "work-ledger.yaml": ledgerOf({ id: "A" }) })
    expect((await project.refusal("handoff", "transfer")).details.rule).toBe("consent_required")
    expect(existsSync(join(project.root, ".awr/handoffs"))).toBe(false)
    expect(await project.text("handoff", "transfer", "--client", "claude", "--user-confirmed")).toMatch(
      /^Use \$awr-handoff[^]*NEW-TASK\n- Status: USER-CONFIRMED/
    )
  })

  it.each([
    ["One milestone. What is the most important work to do next?", []],
    ["I have begun on the tax.", [expect.stringContaining("does not ask for the focus")]]
  ])("judges the first answer %j", async (text, notes) => {
    const project = await orchard()
    const server = `#!${process.execPath}
      const say = (message) => console.log(JSON.stringify(message))
      require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
        const { id, method } = JSON.parse(line)
        if (id) say({ id, result: { thread: { id: "new", name: "Tax" } } })
        if (method !== "turn/start") return
        say({ method: "item/completed", params: { item: { type: "agentMessage", text: ${JSON.stringify(text)} } } })
        say({ method: "turn/completed", params: { turn: { status: "completed" } } })
      })`
    const { root: PATH } = folderWith({ codex: server })
    chmodSync(join(PATH, "codex"), 0o755)
    const transfer = ["handoff", "transfer", "--user-confirmed", "--title", "Tax"]
    expect(await project.with({ env: { PATH } }).json(...transfer)).toMatchObject({ thread_id: "new", notes })
  })

  it("keeps the packet and says what failed when Codex is not there", async () => {
    const project = await orchard()
    const { message, details } = await project
      .with({ env: { PATH: project.root } })
      .refusal("handoff", "transfer", "--user-confirmed")
    expect(message).toContain("codex could not be started")
    expect((await project.json("handoff", "validate", details.packet_path)).ok).toBe(true)
  })
})

it.each([
  ["codex", ".agents/skills/awr-handoff/SKILL.md"],
  ["claude", ".claude/skills/awr-handoff/SKILL.md"]
])("installing %s places the skill, and uninstalling leaves it only if it was edited", async (client, path) => {
  const project = await orchard()
  const setUp = (verb) => project.json("client", verb, "--client", client, "--accept")
  await setUp("install")
  expect(project.read(path)).toMatch(/^---\nname: awr-handoff\n/)
  await setUp("uninstall")
  expect(existsSync(join(project.root, path.split("/")[0]))).toBe(false)
  await setUp("install")
  project.edit(path, "## Export", "## Our export")
  await setUp("uninstall")
  expect(project.read(path)).toContain("## Our export")
})
