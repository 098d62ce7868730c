import { describe, expect, it } from "vitest"
import { connect } from "../support/mcp.ts"
import { projectOf } from "../support/project.ts"
import { expectWholePaging, numbers, rare, summary, tokensOf } from "../support/summaries.ts"

describe("the summary view", () => {
  it("pages through 60 tasks with long, rare titles, each page under 2,000 tokens", () =>
    expectWholePaging((n) => rare(n, 200)))

  it("holds with huge keys, warnings and every queue filled, and with an unreadable ledger", async () => {
    const key = (n) => `K${n}-${rare(n, 100)}`
    const project = await projectOf(
      ...numbers(160).map((n) => ({
        id: key(n),
        title: rare(n, 200),
        ...(n > 60 ? { status: rare(n, 30) } : [{}, { status: "in_progress" }, { depends_on: [key(3)] }][n % 3])
      }))
    )
    const status = await summary(project, "status", "--view", "full")
    expect(status).toMatchObject({ current_total: 20, ready_count: 20, waiting_count: 20, blocked_count: 100 })
    expect(status.source_warning_total).toBeGreaterThan(0)
    project.write("work-ledger.yaml", "work_items: [")
    const { call } = await connect(project, { refresh: true })
    for (const tool of ["project_status", "work_ready", "work_list"]) {
      const result = await call(tool, { response_view: "summary" })
      expect(JSON.stringify(result)).toContain('"source_issue_total":1')
      expect(tokensOf(result.structuredContent)).toBeLessThan(2000)
    }
  })
})
