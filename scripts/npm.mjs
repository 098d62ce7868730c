// Runs npm from one of the package's own scripts.
import { spawnSync } from "node:child_process"

/** What the user asked of the outer npm, which would send this one to the wrong folder or have it do nothing. */
const outerSetting = /^npm_config_(global|location|prefix|local_prefix|allow_scripts|dry_run|json|workspaces?)$/i

/** Prints to standard error, since the output of `npm pack` is the tarball's name. A failure ends the process. */
export const npm = (cwd, ...args) => {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outerSetting.test(name)))
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { cwd, env, stdio: [0, 2, 2] })
  if (status !== 0) throw new Error(`npm ${args[0]} failed in ${cwd}.`)
}
