// A newcomer's machine: its own home and global folder, with nothing of the checkout on its path.
import { exec, execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"
import { expect } from "vitest"
import { repository } from "../support/project.ts"

export const manual = readFileSync(join(repository, "docs/install.md"), "utf8")
export const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe"
  })

/** A repository of the checkout's files as they are now, at `version`. Called again, it commits a newer one. */
export const release = (folder, version) => {
  const listed = git(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
  for (const path of listed.filter((path) => path && path !== "node_modules" && existsSync(join(repository, path)))) {
    cpSync(join(repository, path), join(folder, path))
  }
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifestIn(repository), version }))
  git(folder, "init", "--quiet")
  git(folder, "add", "--all")
  git(folder, "commit", "--quiet", "--message", version)
}

export const lendModules = (folder) => symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"))

/** The install script of better-sqlite3 12 looks here before it compiles, which `npm ci` has done already. */
const offerBinding = (folder) => {
  const sqlite = join(repository, "node_modules/better-sqlite3")
  if (!manifestIn(sqlite).version.startsWith("12.")) return {}
  const { platform, arch, versions } = process
  const name = `better-sqlite3-v${manifestIn(sqlite).version}-node-v${versions.modules}-${platform}-${arch}.tar.gz`
  execFileSync("tar", ["-czf", join(folder, name), "-C", sqlite, "build/Release/better_sqlite3.node"])
  return { npm_config_better_sqlite3_local_prebuilds: folder }
}

const reachesRegistry = /^(npm_config_(registry|cafile|(https_|no)?proxy)|(https?|no)_proxy|node_extra_ca_certs)$/i

/** The programs in the folders `first` hide those of this machine. */
export const machineAt = (home, first = []) => {
  const prefix = join(home, "global")
  mkdirSync(join(prefix, "lib"), { recursive: true })
  const userconfig = process.env.npm_config_userconfig ?? join(homedir(), ".npmrc")
  if (existsSync(userconfig)) symlinkSync(userconfig, join(home, ".npmrc"))
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"))
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => reachesRegistry.test(name))),
    ...offerBinding(home),
    HOME: home,
    USER: "tester",
    LANG: "C.UTF-8",
    PATH: [join(prefix, "bin"), ...first, ...folders].join(delimiter),
    npm_config_prefix: prefix
  }
  const attempt = (line, cwd = home) =>
    new Promise((resolve) =>
      exec(line, { cwd, env }, (error, stdout, stderr) => resolve({ failed: error !== null, stdout, stderr }))
    )
  const run = async (line, cwd) => {
    const { failed, stdout, stderr } = await attempt(line, cwd)
    expect(failed, `${line}\n${stdout}${stderr}`).toBe(false)
    return stdout
  }
  return { home, prefix, env, attempt, run }
}
