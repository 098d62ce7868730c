// What a newcomer does with an installed AWR.
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { join } from "node:path"
import { expect } from "vitest"
import { folderWith, ledgerOf, repository } from "../support/project.ts"

export const newProject = () => folderWith({ "work-ledger.yaml": ledgerOf({ id: "A" }, { id: "B" }, { id: "C" }) })

export const mainJob = async (machine, bin, project) => {
  const awr = (words) => machine.run(`${bin}/awr ${words}`, project.root)
  await awr("setup --skip hosts --yes")
  // Only JSON loads the vocabulary, to count the tokens.
  expect(JSON.parse(await awr("start --json")).context.work_context.token_estimate).toBeGreaterThan(20)
  await awr("save --did 'Wrote the test' --next 'Make it pass'")
  expect(await awr("start")).toContain("Make it pass")
  await awr("verify -- node -e 0")
  await awr("done --check '1=It ran'")
  expect(project.read("work-ledger.yaml")).toContain("status: completed")
  await awr("board --html board.html")
  expect(project.read("board.html")).toContain("Do B")
}

export const mcpJob = async ({ env }, bin, project) => {
  const client = new Client({ name: "newcomer", version: "1" })
  await client.connect(new StdioClientTransport({ command: `${bin}/awr-mcp`, cwd: project.root, env }))
  try {
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("awr_done")
    const { structuredContent } = await client.callTool({ name: "awr_work_get", arguments: { work: "A" } })
    expect(structuredContent.work.status).toBe("completed")
  } finally {
    await client.close()
  }
}

const hostProgram = (project, work) => `
import { Workflow, WorkflowError } from "agent-work-runtime"

const main = async () => {
  const workflow = await Workflow.begin({ project: ${JSON.stringify(project.root)}, work: "${work}", agent: "${work}" })
  await workflow.acknowledge((await workflow.prepare()).context.work_context.context_hash)
  const phase: string = (await workflow.standing()).phase
  // @ts-expect-error The types are real, and not \`any\`.
  const refused = await workflow.collectRun(1).catch((error: unknown) => error instanceof WorkflowError && error.code)
  console.log(phase, refused)
}
void main()
`

/** `host` is a folder from which the package resolves. tsc turns one program into an ES module and into CommonJS. */
export const importJob = async (machine, host, project) => {
  host.write("esm.mts", hostProgram(project, "B"))
  host.write("common.cts", hostProgram(project, "C"))
  const tsc = join(repository, "node_modules/typescript/bin/tsc")
  await machine.run(`node ${tsc} --strict --module nodenext --target es2022 esm.mts common.cts`, host.root)
  expect(host.read("common.cjs")).toContain('require("agent-work-runtime")')
  for (const file of ["esm.mjs", "common.cjs"]) {
    expect(await machine.run(`node ${file}`, host.root)).toBe("active InvalidInput\n")
  }
}
