// Gives this copy of AWR a better-sqlite3 that the running Node can load, unless it has one.
// A lockfile holds one version for every Node, and a binding that was compiled suits only the Node that compiled it.
import { spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { npm } from "./npm.mjs"
import loader from "./sqlite-loader.cjs"

const root = fileURLToPath(new URL("..", import.meta.url))
const modules = join(root, "node_modules")
const folder = join(modules, "better-sqlite3")

/** In a process of its own, since a binding cannot be unloaded. */
const loads = () =>
  spawnSync(process.execPath, ["-e", 'require("./scripts/sqlite-loader.cjs")(":memory:")'], { cwd: root }).status === 0

/** It goes in AWR's own node_modules with all that it needs, so a project that has its own better-sqlite3 keeps that. */
const fetchPackage = (version) => {
  mkdirSync(modules, { recursive: true })
  const staging = mkdtempSync(join(modules, ".sqlite-"))
  try {
    const flags = ["--prefix", staging, "--install-strategy=nested", "--ignore-scripts", "--no-audit", "--no-fund"]
    npm(staging, "install", ...flags, "--loglevel=error", `better-sqlite3@${version}`)
    rmSync(folder, { recursive: true, force: true })
    renameSync(join(staging, "node_modules/better-sqlite3"), folder)
  } finally {
    rmSync(staging, { recursive: true, force: true })
  }
}

if (!loads()) {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))
  const [compiled, prebuilt] = dependencies["better-sqlite3"].split(" || ")
  const version = loader.takesPrebuilt ? prebuilt : compiled
  console.error(`Installing better-sqlite3 ${version} for Node ${process.version}.`)
  fetchPackage(version)
  // Version 13 has to be compiled too, on a system for which it carries no binary.
  if (!loads()) {
    console.error("Compiling SQLite. That takes a few minutes, and needs Python, make and a C++ compiler.")
    npm(folder, "run", loader.takesPrebuilt ? "build-release" : "install")
  }
  if (!loads()) throw new Error(`The binding in ${folder} still does not load.`)
}
