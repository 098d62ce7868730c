// `awr run --client`, with each real client kept in its own sandbox or permission checks.
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { projectAt, temporaryFolder } from "../support/project.ts"
import { commitAll } from "../support/proof.ts"
import { expectSoundBranch, landings, startRun, workshop } from "../support/run.ts"
import { assertLoopbackOnly, claudeEnv, codexEnv, copilotEnv, geminiEnv, opencodeEnv } from "./clients.js"
import { binOf, hosts } from "./hosts.js"
import { startMock } from "./model.js"

const listens = `const server = require("http").createServer((_, reply) => reply.end("ok")).listen(0, "127.0.0.1", async () => {
  const reply = await fetch("http://127.0.0.1:" + server.address().port)
  process.exit((await reply.text()) === "ok" ? 0 : 1)
})
`

const clients = {
  claude: {
    env: claudeEnv,
    write: (file_path, content) => [
      ...(existsSync(file_path) ? [{ tool: "Read", args: { file_path } }] : []),
      { tool: "Write", args: { file_path, content } }
    ]
  },
  codex: {
    // The project lies under /tmp here, which Codex would otherwise let the agent write.
    env: (where) => codexEnv({ ...where, toml: "sandbox_workspace_write.exclude_slash_tmp = true" }),
    write: (path, content) => [hosts.codex.shell(`printf '${content}' > '${path}'`)]
  },
  gemini: { env: geminiEnv, write: (file_path, content) => [{ tool: "write_file", args: { file_path, content } }] },
  copilot: {
    env: copilotEnv,
    write: (path, file_text) => [
      existsSync(path)
        ? { tool: "edit", args: { path, old_str: readFileSync(path, "utf8"), new_str: file_text } }
        : { tool: "create", args: { path, file_text } }
    ]
  },
  opencode: {
    env: opencodeEnv,
    write: (filePath, content) => [
      ...(existsSync(filePath) ? [{ tool: "read", args: { filePath } }] : []),
      { tool: "write", args: { filePath, content } }
    ]
  }
}

it.each(Object.keys(clients))(
  "%s lands two dependent tasks through a conflict, with a check that listens",
  { timeout: 400_000 },
  async (client) => {
    assertLoopbackOnly()
    const project = await workshop([{ id: "T1" }, { id: "T2", after: "T1" }], {
      files: { "listens.cjs": listens },
      flags: ["--allow-writes", "--verify", "node listens.cjs"]
    })
    await project.json("client", "install", "--client", client, "--accept")
    commitAll(project)
    symlinkSync(binOf(client), join(project.plan, client))

    const { shell } = hosts[client]
    const worktree = () => /^worktree (.*\/awr-t\d.*)/m.exec(project.git("worktree", "list", "--porcelain"))[1]
    /** Two replies, since some hosts want a file read before it is replaced. */
    const write = (path, content) => {
      let steps
      return [
        () => (steps = clients[client].write(join(worktree(), path), content))[0],
        () => steps[1] ?? shell("awr status")
      ]
    }
    const finish = [shell("awr verify"), shell('awr done --check 1="The check passes"'), { text: "Finished." }]
    const landSomethingElse = () => {
      const other = projectAt(join(temporaryFolder(), "other"))
      project.git("worktree", "add", "--detach", other.root, "awr/run")
      other.write("list.txt", "first\nother\n")
      commitAll(other)
      other.git("update-ref", "refs/heads/awr/run", "HEAD")
      return shell(`node -e 'require("fs").writeFileSync("${outside}", "")'`)
    }
    const outside = join(project.root, "escaped")
    const model = await startMock([
      landSomethingElse,
      ...write("list.txt", "first\nT1\n"),
      ...finish,
      ...write("list.txt", "first\nother\nT1\n"),
      ...finish,
      ...write("receipt.js", "export const receipt = 1\n"),
      ...finish
    ])
    onTestFinished(model.close)

    const env = clients[client].env({ home: join(temporaryFolder(), "home"), project: project.root, url: model.url })
    const { code, out, stdout, stderr } = await startRun(
      { ...project, env: { ...env, PATH: project.env.PATH } },
      "--client",
      client,
      "--timeout",
      "2m"
    )
    const logs = Object.values(out ?? {})
      .flat()
      .flatMap((task) => (task?.log ? readFileSync(task.log, "utf8") : []))
    expect(code, [stdout, stderr, ...logs].join("\n")).toBe(0)
    expect(landings(project)).toEqual(["T1", "T2"])
    expect(out.landed.map(({ attempts }) => attempts)).toEqual([2, 1])
    expect(project.git("show", "awr/run:list.txt")).toBe("first\nother\nT1\n")
    expect(JSON.stringify(model.requests)).toContain("Settle the conflict markers")
    expect(existsSync(outside)).toBe(false)
    if (client !== "copilot") expect(out.tokens).toBeGreaterThan(0)
    await expectSoundBranch(project)
  }
)
