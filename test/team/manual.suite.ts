import { it } from "vitest"
import { readerOf, shop } from "../support/guides.ts"
import { commandsIn } from "../support/manual.ts"
import { projectAt, temporaryFolder } from "../support/project.ts"
import { usePostgres } from "./server.ts"

const server = usePostgres()

it("the guide for teams gives two clones the same claims", () => {
  const [project, origin, other] = [shop(), temporaryFolder(), temporaryFolder()]
  project.git("clone", "--bare", ".", origin)
  project.git("remote", "add", "origin", origin)
  project.git("push", "--set-upstream", "origin", "main")
  // The suite's server has its user and database already, and its own address.
  const commands = commandsIn("docs/teams.md")
    .filter((command) => !command.startsWith("create"))
    .map((command) => command.replace(/postgres:[^"]+/, server.url))
  readerOf(project)({ command: ["awr setup --yes", ...commands, "awr start T1 --agent ann"].join(" && ") })

  project.git("clone", origin, other)
  const run = readerOf(projectAt(other), { AWR_JOURNAL: server.url })
  run({ command: "awr start T1", shown: ["error: T1 is held by ann…", "…"] })
})
