// Projects in Git, and the few steps that tests of landing take in them.
import { join } from "node:path"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { ledgerOf, projectAt, temporaryFolder } from "./project.ts"

/** Each writes tasks T1 to Tn, of which T2 needs T1 if `isChained`. */
export const ledgers = {
  YAML: (keys, isChained) => ({
    "work-ledger.yaml": ledgerOf(
      ...keys.map((id) => ({ id, depends_on: isChained && id === "T2" ? ["T1"] : undefined }))
    )
  }),
  checklist: (keys, isChained) => ({
    // Ticks on neighbouring lines would conflict.
    "TODO.md": keys
      .map((id) => `- [ ] ${id} Do ${id}${isChained && id === "T2" ? " (depends on T1)" : ""}\n`)
      .join("\n")
  }),
  "a file for each task": (keys, isChained) => ({
    "backlog/config.yml": "project_name: shop\n",
    ...Object.fromEntries(
      keys.map((id) => [
        `backlog/tasks/task-${id.slice(1)} - Do.md`,
        `---\nid: ${id}\ntitle: Do ${id}\nstatus: To Do\ndependencies: [${isChained && id === "T2" ? "T1" : ""}]\n---\n`
      ])
    )
  })
}

/** A checkout whose project lies in `folder`. */
export const checkoutAt = (top, folder = "", time = undefined) => {
  const project = projectAt(join(top, folder), { time, edges: { supervisor: fakeSupervisor() } })
  const { git } = project
  const beside = (make) => {
    const other = join(temporaryFolder(), "side")
    make(other)
    return checkoutAt(other, folder, project.time)
  }
  const checkout = {
    ...project,
    top,
    commit: (message = "Work") => {
      git("add", "-A")
      git("commit", "--allow-empty", "-m", message)
    },
    /** Takes a task, lets `work` change the files, and completes it. */
    finish: async (key, work) => {
      await project.json("start", key)
      await work()
      return checkout.complete()
    },
    complete: async () => {
      project.time.advance(1000)
      await project.json("verify", ...(project.read(".awr/project.toml").includes("[verify]") ? [] : ["--", "true"]))
      return project.json("done", "--check", "1=It works")
    },
    show: async (key) => (await project.json("work", "show", key)).work,
    stateOf: async (key) => (await checkout.show(key)).landing?.state,
    offered: async () =>
      (await project.json("ready", "--limit", "100")).ready.map(({ title }) => /T\d+/.exec(title)?.[0] ?? title),
    worktree: (branch) => beside((other) => git("worktree", "add", "-b", branch, other)),
    clone: (...flags) => beside((other) => git("clone", ...flags, `file://${top}`, other))
  }
  return checkout
}

export const shopWith = async ({
  ledger = "YAML",
  verify = false,
  ticks = true,
  folder = "",
  keys = ["T1", "T2", "T3"],
  isChained = true,
  files = {}
} = {}) => {
  const shop = checkoutAt(temporaryFolder(), folder)
  for (const [path, text] of Object.entries({ ...(ledger && ledgers[ledger](keys, isChained)), ...files }))
    shop.write(path, text)
  shop.git("init", "--initial-branch=main", shop.top)
  shop.commit("Begin")
  const flags = [...(verify ? ["--verify", "true"] : []), ...(ticks ? ["--allow-writes"] : [])]
  await shop.json("init", "--accept", "--goal", "Run a shop", ...flags)
  shop.commit("Set up AWR")
  return shop
}
