// Bundles the board's browser code into a file of its own, which only `awr board` reads.
import { build } from "esbuild"
import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import { noteLicences } from "./notices.mjs"

export const bundleBoardPage = async (root) => {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ["src/programs/board/page/main.tsx", "src/programs/board/page/styles/index.css"],
    outdir: "dist",
    bundle: true,
    target: ["chrome123", "firefox121", "safari17.5"],
    minify: !process.env.AWR_READABLE_BUILD,
    write: false,
    plugins: [noteLicences],
    logLevel: "warning"
  })
  const [script, style] = [".js", ".css"].map((ending) => outputFiles.find(({ path }) => path.endsWith(ending)).text)
  await writeFile(join(root, "dist/board-page.json"), JSON.stringify({ script, style }))
}
