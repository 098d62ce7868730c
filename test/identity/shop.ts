// A small list with a past, and what AWR knows of it, for the examples of following.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { projectWith } from "../support/project.ts"

export const text = (...lines) => `${lines.join("\n")}\n`
export const boxes = (...titles) => text(...titles.map((title) => (/^(#|- \[)/.test(title) ? title : `- [ ] ${title}`)))
export const table = (...titles) =>
  text("| # | Task | Status |", "|---|---|---|", ...titles.map((title, at) => `| ${at + 1} | ${title} | todo |`))

export const hold = async (project, title, agent = "ann") => {
  await project.as(agent).json("start", title)
  await project.as(agent).json("save", "--next", `Go on with ${title}`)
}

export const finish = async (project, title) => {
  const agent = project.as("fay").with({ edges: { supervisor: fakeSupervisor() } })
  await agent.json("start", title)
  await agent.json("verify", "--", "true")
  await agent.json("done", "--check", "1=Seen")
}

/** What AWR knows of each item that has a past or a question, by the item's title. */
export const pasts = async (project) => {
  const found = []
  for (const { external_key, title } of (await project.json("work", "list")).items) {
    const { work, active_claims, checkpoint, evidence, diagnostics } = await project.json("work", "show", external_key)
    const past = [
      ...active_claims.map(({ agent_id }) => `held by ${agent_id}`),
      checkpoint?.next_action,
      work.completion,
      evidence.length > 0 && `${evidence.length} evidence`,
      ...diagnostics.flatMap(({ code, detail }) => (code === "identity_unclear" ? detail : []))
    ].filter(Boolean)
    if (past.length > 0) found.push(`${title}: ${past.join(", ")}`)
  }
  return found
}

export const offered = async (project) => (await project.json("ready")).ready.map(({ title }) => title)
export const loseIndex = (project) => rmSync(join(project.root, ".awr/index.db"))

export const shop = ["Add tax", "Print receipt", "Count the stock"]
export const held = (title) => `${title}: held by ann, Go on with Print receipt`
export const done = (title) => `${title}: verified, 1 evidence`
export const asked = (title, earlier) => `${title}: may be the task "${earlier}", or a new one`

/** "Add tax" is done and "Print receipt" is held. */
export const shopIn = async (ledger = boxes(...shop)) => {
  const project = await projectWith({ "TODO.md": ledger })
  await finish(project, "Add tax")
  await hold(project, "Print receipt")
  return project
}
