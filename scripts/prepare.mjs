// npm runs this in a checkout, before packing, and in its own clone of a Git URL.
import { existsSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { npm } from "./npm.mjs"

const root = fileURLToPath(new URL("..", import.meta.url))
const { env } = process
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global"
const isNpmsClone = Boolean(env._PACOTE_NO_PREPARE_)

// A global install of a folder installs none of the tools that build the package. Before npm 12, neither does the
// `npm install` that prepares a clone, since it inherits --global from the user's command. The demo starts with none too.
if (!existsSync(`${root}/node_modules/esbuild`)) {
  // Without this flag it also links the clone into the global folder, deletes the clone, and reports success.
  if (isGlobal && isNpmsClone && env.npm_config_install_links !== "true") {
    console.error("npm would leave a broken link. Add --install-links to install AWR globally from a Git URL.")
    process.exit(1)
  }
  npm(root, "ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error")
}

// A copy that npm installs gets its own SQLite, so compiling one here as well would only double the wait.
if (!isNpmsClone && !(isGlobal && env.npm_config_install_links === "true")) await import("./sqlite.mjs")
await import("./build.mjs")
