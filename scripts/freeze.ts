// Keeps what this version stores and answers in fixtures/releases/NAME, for every later version to pass.
import { execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { currentSurface } from "../test/support/surface.ts"

const repository = process.cwd()
const folder = join(repository, "fixtures/releases", process.argv[2] ?? "")
if (existsSync(folder)) throw new Error("Name a new release: npm run freeze -- NAME")

const root = realpathSync(mkdtempSync(join(tmpdir(), "awr-release-")))
const awr = (args, input = "") => {
  const options = { cwd: root, env: { PATH: process.env.PATH, USER: "user" }, input, encoding: "utf8" }
  return JSON.parse(execFileSync(process.execPath, [join(repository, "bin/awr.cjs"), "--json", ...args], options))
}
const as = (agent, command, ...rest) => awr([command, "--agent", agent, ...rest])
const atRevision = () => ["--expected-revision", `${awr(["status"]).project_revision}`]

cpSync(join(repository, "examples/orchard"), root, { recursive: true })
awr(["init", "--accept"])
as("first", "start", "CART-2")
as("first", "verify", "--", "node", "-e", "console.log('checked')")
const criteria = awr(["work", "show", "CART-2"]).work.acceptance
as("first", "done", ...criteria.flatMap((_, at) => ["--check", `${at + 1}=Seen in the run`]))
as("first", "start", "--new", "Parked work")
as("first", "save", "--next", "Pick a currency", "--ask", "Which currency?")
awr(["answer", "Parked work", "Euro"])
as("first", "stop")
const { session } = as("second", "start", "--new", "Unfinished work")
as("second", "save", "--did", "Wrote the test", "--next", "Make it pass", "--open-loop", "舍入 is undecided")
awr(["execution", "register", "--agent", "second", "--key", "ci", "--purpose", "Build", "--reference", "ci://1"])
awr(["event", "append", "--type", "note", "--summary", "Kept", "--request-key", "note-1", ...atRevision()])
awr(["branch", "create", "trial", "--actor", "user", "--reason", "Try it", ...atRevision()])
awr(["client", "hook"], JSON.stringify({ session_id: "thread", cwd: root, hook_event_name: "SessionStart" }))
awr(["note", "Prices are whole cents", "--path", "src/**"])
awr(["init", "--accept", "--verify", "true"])
const manifest = join(root, ".awr/project.toml")
writeFileSync(manifest, readFileSync(manifest, "utf8").replace("[verify]\n", '$&review = "always"\n'))
const held = as("fourth", "start", "--new", "Held work").work.external_key
as("fourth", "verify")
as("fourth", "done", "--check", "1=Seen in the run")
awr(["runtime", "backup", "--to", "backup"])

const questions = [
  ["event", "history", "--all-branches", "--limit", "100"],
  ["session", "list"],
  ["session", "show", session.id],
  ["work", "show", "CART-2"],
  ["work", "list"],
  ["review", held],
  ["note"],
  ["execution", "list"],
  ["proposal", "list"],
  ["branch", "list"]
]
const answers = questions.map((args) => [args, awr(args)])

const oneToALine = (values) => `[\n${values.map((value) => JSON.stringify(value)).join(",\n")}\n]\n`
// The project's own ignore file would keep the journal out of this repository.
cpSync(root, join(folder, "project"), { recursive: true, filter: (path) => !/index\.db|\.gitignore$/.test(path) })
cpSync(join(root, "backup/.gitignore"), join(folder, "gitignore"))
writeFileSync(join(folder, "answers.json"), oneToALine(answers).replaceAll(root, "<root>"))
writeFileSync(join(folder, "surface.json"), oneToALine(Object.entries(await currentSurface(repository))))
rmSync(root, { recursive: true })
