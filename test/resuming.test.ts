import { describe, expect, it } from "vitest"
import { atRevision, labels, minutes, projectOf, scripted } from "./support/project.ts"

const ways = {
  "session resume": async (project, from, name) => [
    "session",
    "resume",
    "--from-session",
    from,
    ...labels(name),
    ...(await atRevision(project))
  ],
  "client bind": async (_, from, name) => [
    "client",
    "bind",
    "--client",
    "generic",
    "--external-session",
    name,
    "--work",
    "A",
    "--from-session",
    from
  ],
  "start --take-over": async (_, _from, name) => ["start", "A", "--take-over", "--agent", name]
}

describe.each(Object.entries(ways))("resuming by %s", (way, commandOf) => {
  const held = async (...flags) => {
    const project = await projectOf({ id: "A" })
    const { session, claim } = await scripted(project).json(
      "session",
      "start",
      "--work",
      "A",
      "--claim",
      ...labels("first"),
      ...flags
    )
    const resume = async (name) => project.run("--json", ...(await commandOf(project, session.id, name)))
    const sessions = async () => (await project.json("session", "list")).sessions
    const claims = async () => (await project.json("work", "show", "A")).active_claims
    return { project, session, claim, resume, sessions, claims }
  }

  it("interrupts the earlier session, and hands on its claim with the lease", async () => {
    const { project, session, claim, resume, sessions, claims } = await held("--ttl-ms", `${minutes(10)}`)
    project.time.advance(minutes(4))
    expect((await resume("second")).code).toBe(0)
    const [successor, earlier] = await sessions()
    expect([successor, earlier]).toMatchObject([
      { status: "active", predecessor_id: session.id },
      { status: "interrupted" }
    ])
    expect(await claims()).toMatchObject([{ session_id: successor.id, expires_at: claim.expires_at }])
  })

  it("gives a session only one successor", async () => {
    const { session, resume, sessions } = await held()
    for (const name of ["second", "third"]) await resume(name)
    expect((await sessions()).filter(({ predecessor_id }) => predecessor_id === session.id)).toHaveLength(1)
  })

  it("refuses finished work, and opens no session", async () => {
    const { project, resume, sessions } = await held()
    project.edit("work-ledger.yaml", "status: ready", "status: done")
    expect((await resume("second")).error).toMatchObject({ code: "InvalidTransition", message: "A is completed." })
    expect(await sessions()).toHaveLength(1)
  })

  it("hands on work that has become blocked", async () => {
    const { project, resume, claims } = await held()
    project.edit("work-ledger.yaml", "status: ready", "status: blocked")
    expect((await resume("second")).code).toBe(0)
    expect(await claims()).toMatchObject([{ expires_at: null }])
  })

  it("waits for an open question, unless it is the command that shows the question", async () => {
    const { project, session, resume } = await held()
    await project.json("save", "--session", session.id, "--next", "Wait", "--ask", "Which oven?")
    const { code, stdout, stderr } = await resume("second")
    expect([code === 0, stdout + stderr]).toEqual([way.startsWith("start"), expect.stringContaining("Which oven?")])
  })
})
