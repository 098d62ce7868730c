// Tests on a copy may still load the original's code, and then pass whatever the copy holds.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { join, sep } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"

const pythonPaths = `import glob, os, site
folders = site.getsitepackages() + [site.getusersitepackages()]
files = [f for d in folders for p in ("*.pth", "*.egg-link", "__editable__*.py") for f in glob.glob(os.path.join(d, p))]
print(os.environ.get("PYTHONPATH", ""), *[l for f in files for l in open(f, errors="ignore") if os.environ["AWR_ROOT"] in l])`

/** Where a package manager links a workspace's own packages. */
const linksIn = Effect.fnUntraced(function* (folder: string) {
  const files = yield* Files
  const entriesOf = (path: string) =>
    Effect.map(
      Effect.orElseSucceed(files.list(path), () => []),
      Arr.map(({ name, kind }) => ({ path: join(path, name), name, kind }))
    )
  const packages = yield* entriesOf(join(folder, "node_modules"))
  const scoped = yield* Effect.forEach(
    packages.filter(({ name }) => name.startsWith("@")),
    ({ path }) => entriesOf(path)
  )
  return [...(yield* entriesOf(folder)), ...packages, ...scoped.flat()].filter(({ kind }) => kind === "symlink")
})

/** The Python on the PATH, and those of the environments whose programs the commands name. */
const pythonsIn = (commands: string) =>
  new Set([
    "python3",
    ...[...commands.matchAll(/([\w./-]*\/bin\/)(?:python|py\.?test)/g)].map(([, bin]) => `${bin}python3`)
  ])

/** How the copy reaches the originals of the changed files, if it does. `commands` is all the text that they run. */
export const wayToOriginal = Effect.fnUntraced(function* (
  copy: string,
  changed: ReadonlyArray<string>,
  commands: string
) {
  const { root } = yield* Workspace
  const originals = changed.map((path) => join(root, path) + sep)
  for (const { path, name } of yield* linksIn(copy)) {
    const target = yield* (yield* Files).realPath(path)
    if (Option.exists(target, (real) => originals.some((file) => file.startsWith(real + sep))))
      return `the link ${name}`
  }
  const supervisor = yield* Supervisor
  const printsRoot = (argv: ReadonlyArray<string>) =>
    Effect.map(supervisor.execute({ argv, cwd: copy, env: { AWR_ROOT: root }, timeoutMs: 10_000 }), ({ stdout }) =>
      stdout.includes(root)
    )
  if (
    changed.some((path) => /\.[cm]?[jt]s$/.test(path)) &&
    (yield* printsRoot(["node", "-p", "process.env.NODE_PATH"]))
  )
    return "NODE_PATH"
  const pythons = changed.some((path) => path.endsWith(".py")) ? pythonsIn(commands) : []
  return (yield* Effect.exists(pythons, (python) => printsRoot([python, "-c", pythonPaths])))
    ? "Python's import path"
    : undefined
})
