// npm runs this in a checkout, before packing, and in its own clone of a Git URL.
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const { env } = process

// To prepare a clone, npm runs `npm install` in it. Before npm 12, that inherits --global from the user's command,
// and so installs none of the tools that build the package.
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global"
if (isGlobal && !existsSync(`${root}/node_modules/esbuild`)) {
  // Without this flag it also links the clone into the global folder, deletes the clone, and reports success.
  if (env._PACOTE_NO_PREPARE_ && env.npm_config_install_links !== "true") {
    console.error("npm would leave a broken link. Add --install-links to install AWR globally from a Git URL.")
    process.exit(1)
  }
  const local = Object.entries(env).filter(([name]) => !/^npm_config_(global|location|allow_scripts)$/.test(name))
  execFileSync(process.execPath, [env.npm_execpath, "ci", "--ignore-scripts", "--include=dev"], {
    cwd: root,
    env: Object.fromEntries(local),
    stdio: "inherit"
  })
}

await import("./build.mjs")
