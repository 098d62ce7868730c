import { expect, it } from "vitest"
import { withToolNames } from "../src/programs/mcp/hints.ts"
import { connect } from "./support/mcp.ts"
import { projectOf } from "./support/project.ts"

it.each([
  ["all", "Ask again with --budget 9", "--budget is budget"],
  [
    "all",
    "Run awr work block A --blocker TEXT",
    "awr work block is awr_work_transition with action block; --blocker is blocker"
  ],
  ["all", "Look: awr work list, or awr doctor --budget 1", "awr work list is awr_work_list"],
  ["core", "Then awr done --check 1=ok", "awr done is awr_done; --check is checks"],
  ["core", "Look: awr work list", undefined],
  ["all", "Run awr work prepare-completion", "awr work prepare-completion is awr_completion_prepare"],
  ["all", "Run awr verify -- COMMAND", undefined]
])("names only what the set %s offers for: %s", (set, hint, meaning) => {
  const failure = withToolNames({ code: "X", message: "No.", hint, details: {} }, "awr_start", set)
  expect(failure.hint).toBe(meaning ? `${hint}\nOver MCP, ${meaning}.` : hint)
})

it("a refusal over MCP says which tool and argument its hint means", async () => {
  const project = await projectOf({ id: "A" })
  await project.as("ann").json("start", "A")
  const { hint } = await (await connect(project, { tools: "core" })).refusal("start", { work: "A" })
  expect(hint).toMatch(/\nOver MCP, awr start is awr_start; --take-over is take_over\.$/)
})
